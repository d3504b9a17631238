import { create, equals, fromJsonString, toJsonString } from '@bufbuild/protobuf';
import { type Directory, DirectorySchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { SERVER_NAME } from '../trust/certificates.ts';

export const SERVICE_NAME = 'whydns';
export const DIRECTORY_CONFIG_MAP = 'whydns-directory';
export const DIRECTORY_KEY = 'directory.json';

const FORMAT_VERSION = 1;
// Far apart, since each change goes to every kubelet.
const [SLOW_FROM_NODES, SLOW_DOWN_TO_NODES] = [2000, 1500];

/** Where this aggregator runs, which is fixed for its life. */
export type Location = Pick<Directory, 'grpcPort' | 'relayPort' | 'podAddresses' | 'hostAddresses'>;

/** `before` stands while the number of nodes is not known. */
export function slowdownFor(nodes: number | undefined, before = 0): number {
  if (nodes === undefined) return before;
  return nodes >= (before > 0 ? SLOW_DOWN_TO_NODES : SLOW_FROM_NODES) ? 2 : 0;
}

/** The newest of `earlier` if it still holds, or else a directory dated after them all, whatever our clock says. */
export function nextDirectory(
  content: Location & Pick<Directory, 'caPem' | 'serviceAddresses'> & { slowdown?: number },
  earlier: (Directory | undefined)[],
  now: number,
): Directory {
  const [newest] = earlier.filter((it) => it !== undefined).sort((a, b) => b.issuedAtMs - a.issuedAtMs);
  const issuedAtMs = newest?.issuedAtMs ?? 0;
  const next = create(DirectorySchema, {
    ...content,
    formatVersion: FORMAT_VERSION,
    serverName: SERVER_NAME,
    issuedAtMs,
  });
  if (newest && equals(DirectorySchema, newest, next)) return newest;
  return { ...next, issuedAtMs: Math.max(now, issuedAtMs + 1) };
}

export function encodeDirectory(directory: Directory): string {
  return `${toJsonString(DirectorySchema, directory, { prettySpaces: 2 })}\n`;
}

/** Undefined if it is missing or damaged: it holds nothing that we cannot write again. */
export function decodeDirectory(text: string | undefined): Directory | undefined {
  try {
    const directory = fromJsonString(DirectorySchema, text ?? '', { ignoreUnknownFields: true });
    return Number.isFinite(directory.issuedAtMs) ? directory : undefined;
  } catch {
    return undefined;
  }
}
