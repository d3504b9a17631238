import type * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dns01Observation, Dns01View, TxtAnswer } from '../probes/dns01-observation.ts';
import { clip, ENDINGS } from './wire-basics.ts';

const MAX_ITEMS = 8;

function decodeAnswer(answer: pb.TxtAnswer): TxtAnswer {
  const { rcode, authoritative, values, hasKey, ttl, serial } = answer;
  return {
    ...{ rcode, authoritative, values, hasKey, ttl, serial },
    server: clip(answer.server),
    address: clip(answer.address),
    ending: ENDINGS[answer.reason],
    detail: clip(answer.detail),
    alias: clip(answer.alias),
    soaZone: clip(answer.soaZone),
    soaServer: clip(answer.soaServer),
  };
}

function decodeView(view: pb.Dns01View): Dns01View {
  return {
    aliases: view.aliases.slice(0, MAX_ITEMS).map(clip),
    wildcard: view.wildcard,
    loops: view.loops,
    firstZone: clip(view.firstZone),
    zone: clip(view.zone),
    servers: view.servers.slice(0, MAX_ITEMS).map(decodeAnswer),
    failure: clip(view.failure),
  };
}

export function decodeDns01({ delegated, local, cached }: pb.Dns01Result): Dns01Observation | undefined {
  return (
    delegated && {
      delegated: decodeView(delegated),
      local: local && decodeView(local),
      cached: cached && decodeAnswer(cached),
    }
  );
}
