// Reads, with the caller's credentials, what the aggregator has no right to.
import { distinct } from '../../core/basics/collections.ts';
import { portsDeclaredBy } from '../../core/reach/hops/refusal.ts';
import { standingOf } from '../../core/reach/hops/seen.ts';
import { isAnswered } from '../../core/reach/model/dials.ts';
import type { CallerFacts } from '../../core/reach/model/facts.ts';
import type { Dial, Measurement } from '../../core/reach/model/measurement.ts';
import { MAX_OTHER_PORTS } from '../../core/reach/model/request.ts';
import type { Path, Reach } from '../../core/reach/model/result.ts';
import { withPort } from '../../core/reach/model/words.ts';
import type { ReachBody } from '../../core/reach/request.ts';
import type { KubePod } from '../../core/services/pods.ts';
import type { Kube } from '../kube/api.ts';
import type { Pod } from '../kube/pod.ts';
import { readPods } from '../services/read-pods.ts';
import { refineServiceFindings } from '../services/refine.ts';
import { readPathPolicies } from './policies.ts';

export interface Reader {
  kube: Kube;
  ask(body: ReachBody): Promise<Reach>;
  pod?: Pod;
}

/** Only a broken path needs them: all of the namespace's to find the nearest, or else those that did not answer. */
async function readBackendPods(kube: Kube, { destination, backends }: Measurement): Promise<CallerFacts['pods']> {
  const failing = backends.filter(({ pod, direct, control }) => pod && !isAnswered(direct) && !isAnswered(control));
  const namespace = failing[0]?.namespace ?? (backends.length === 0 ? destination?.service?.namespace : undefined);
  if (!namespace) return undefined;
  if (failing.length === 0) return readPods(kube, namespace);
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods`;
  const names = distinct(failing.map(({ pod }) => pod));
  return Promise.all(names.map((name) => kube.json<KubePod>({ path: `${path}/${encodeURIComponent(name)}` }))).catch(
    () => undefined,
  );
}

async function refined(kube: Kube, measurement: Measurement): Promise<Measurement> {
  const { lookup } = measurement;
  return {
    ...measurement,
    lookup: lookup && { ...lookup, findings: await refineServiceFindings(kube, lookup.findings) },
  };
}

/** Tries the other ports that the first refusing backend declares, from where its refusal was measured. */
async function tryOtherPorts({ ask }: Reader, path: Path): Promise<Dial[] | undefined> {
  const { backends, protocol } = path.measurement;
  for (const backend of backends) {
    const standing = standingOf(path, backend);
    if (standing.is !== 'refusing') continue;
    const ports = portsDeclaredBy(path, backend)?.filter((port) => port !== backend.port) ?? [];
    if (ports.length === 0) return undefined;
    const { node, network } = standing.proof.from;
    const body = {
      target: withPort(backend.address, ports[0]),
      // A lone port is given twice, since this field is what asks for single tries.
      otherPorts: ports.slice(ports.length > 1 ? 1 : 0, 1 + MAX_OTHER_PORTS),
      udp: protocol === 'UDP',
      node,
      hostNetwork: network === 'host',
    };
    // The refusal is proved already, and stands without this detail.
    return (await ask(body).catch(() => undefined))?.measurement.otherPorts;
  }
  return undefined;
}

export async function readFacts(reader: Reader, measured: Measurement): Promise<Required<Path>> {
  const { kube, pod } = reader;
  const [pods, policies, measurement] = await Promise.all([
    readBackendPods(kube, measured),
    readPathPolicies(kube, measured),
    refined(kube, measured),
  ]);
  const facts = { pod, pods, policies };
  return { measurement, facts: { ...facts, otherPorts: await tryOtherPorts(reader, { measurement, facts }) } };
}
