// What a container measured from inside the caller's pod, as plain data.
import type * as pb from '../../proto/gen/whydns/v1/inside_pb.ts';
import type { Outcome } from '../probes/outcome.ts';
import { decodeResult } from '../wire/wire.ts';
import { clip } from '../wire/wire-basics.ts';

/** Above what the container ever sends. Its log is the pod owner's to forge. */
const MAX_ENTRIES = 256;

export interface InsideTry {
  address: string;
  port: number;
  /** Unset where it says nothing about the network. `detail` then says why. */
  outcome?: Outcome;
  detail?: string;
}

export interface SeenInside {
  resolvConf: string;
  hostsFile: string;
  queries: { name: string; type: string; server: string; outcomes: Outcome[] }[];
  tries: InsideTry[];
  /** At the addresses that the target has for the pod. */
  atHost: InsideTry[];
}

function decodeTries(tries: pb.InsideTry[]): InsideTry[] {
  return tries.slice(0, MAX_ENTRIES).map(({ address, port, result }) => ({
    address: clip(address),
    port,
    outcome: result && decodeResult(result, 0),
    detail: clip(result?.detail ?? '') || undefined,
  }));
}

export function decodeInside({ resolvConf, hostsFile, queries, tries, atHost }: pb.InsideResult): SeenInside {
  return {
    resolvConf,
    hostsFile,
    queries: queries.slice(0, MAX_ENTRIES).map(({ name, type, server, attempts }) => ({
      name: clip(name),
      type: clip(type),
      server: clip(server),
      outcomes: attempts.slice(0, 2).flatMap((result) => decodeResult(result, 0) ?? []),
    })),
    tries: decodeTries(tries),
    atHost: decodeTries(atHost),
  };
}
