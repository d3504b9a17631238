// What to ask of a container in the caller's pod, and what its answer adds to the path.
import { create } from '@bufbuild/protobuf';
import { type InsideTask, InsideTaskSchema } from '../../../proto/gen/whydns/v1/inside_pb.ts';
import { MAX_INSIDE_PROBES } from '../../../proto/inside.ts';
import { lookupNameOf } from '../../basics/target.ts';
import { DEFAULT_SETTINGS } from '../../cluster/settings.ts';
import type { InsideTry, SeenInside } from '../../inside/seen.ts';
import { reachProbe } from '../../kinds/reach.ts';
import { timeoutOf } from '../../kinds/traits.ts';
import { podFacts } from '../../policy/pod.ts';
import { encodeProbe } from '../../wire/wire.ts';
import type { InsideFacts, ReachPod } from '../model/facts.ts';
import type { Measurement, Visit } from '../model/measurement.ts';
import { urlOf } from '../web/url.ts';

/** It stays in the pod's spec, so it has no path or query, which may hold a secret. */
export function insideTaskOf({ target, protocol, agent, destination, fronts, backends }: Measurement): InsideTask {
  const encode = ({ address, port }: { address: string; port: number }, url?: string): InsideTask['probes'][number] => {
    const probe = reachProbe(agent, { address, port, transport: protocol === 'UDP' ? 'udp' : 'tcp', url });
    return encodeProbe(probe, { id: 0, timeoutMs: timeoutOf(probe, DEFAULT_SETTINGS) });
  };
  const port = target.port ?? destination?.port;
  const url = protocol === 'TCP' && target.path !== undefined ? urlOf({ ...target, path: '/' }) : undefined;
  return create(InsideTaskSchema, {
    host: lookupNameOf(target),
    probes: [...fronts, ...backends].slice(0, MAX_INSIDE_PROBES).map((each) => encode(each)),
    atHost: port === undefined ? undefined : encode({ address: '', port }, url),
  });
}

export function insideFactsOf(
  { agent: { node, network }, protocol }: Measurement,
  seen: SeenInside,
  pod: ReachPod,
): InsideFacts {
  const visitOf = ({ address, port, outcome, detail }: InsideTry): Visit => ({
    from: { node, network },
    address,
    port,
    ending: outcome?.ending,
    ms: outcome?.rttMs,
    detail,
    tls: outcome?.more?.tls,
    http: outcome?.more?.http,
  });
  // A mesh's proxy takes every connection of its pod, whatever lies beyond.
  const mesh = protocol === 'TCP' ? podFacts(pod).mesh : undefined;
  const tried = (tries: InsideTry[]): Visit[] => tries.map(visitOf).filter(({ ending }) => ending !== undefined);
  const atHost = tried(seen.atHost);
  return {
    dials: mesh ? [] : tried(seen.tries),
    atHost: mesh ? [] : atHost,
    web: atHost.find(({ ending }) => ending === 'answered') ?? atHost[0],
    mesh,
  };
}
