import { create } from '@bufbuild/protobuf';
import { type Facts, FactsSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { messageOf } from '../probes/outcome.ts';
import type { AgentOptions, ReadFile } from './options.ts';

/** The schema says what each level knows. */
const PROBE_LEVEL = 3;
const MAX_FILE_BYTES = 64 * 1024;

function cut(text: string): string {
  return Buffer.byteLength(text) > MAX_FILE_BYTES ? Buffer.from(text).toString('utf8', 0, MAX_FILE_BYTES) : text;
}

/** The reader never rejects. */
export function createFactsReader(
  { readResolvConf, readHostsFile, log }: Pick<AgentOptions, 'readResolvConf' | 'readHostsFile' | 'log'>,
  ownFacts: () => Pick<Facts, 'echoPort' | 'listenErrors' | 'relayFull' | 'identity' | 'mtu'>,
): () => Promise<Facts> {
  /** A failed read gives the last text: running out of descriptors must not look like an emptied file. */
  function lastGood(name: string, readFile: ReadFile): () => Promise<string> {
    let text = '';
    let failing = false;
    return async () => {
      try {
        text = cut(await readFile());
        failing = false;
      } catch (error) {
        if (!failing) log.warn(`cannot read ${name}: ${messageOf(error)}`);
        failing = true;
      }
      return text;
    };
  }

  const resolvConf = lastGood('resolv.conf', readResolvConf);
  const hostsFile = lastGood('the hosts file', readHostsFile);
  return async () =>
    create(FactsSchema, {
      resolvConf: await resolvConf(),
      hostsFile: await hostsFile(),
      probeLevel: PROBE_LEVEL,
      ...ownFacts(),
    });
}
