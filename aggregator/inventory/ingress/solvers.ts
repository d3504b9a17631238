// The Services through which cert-manager answers HTTP-01 challenges.
import { groupBy } from '../../../core/basics/collections.ts';
import type { ChallengeInfo } from '../../../core/cluster/host-info.ts';
import type { ServiceInfo } from '../../../core/cluster/inventory.ts';
import { type ChallengeRecord, isLiveHttp } from './cert-manager.ts';
import type { Metadata } from './objects.ts';

const NAME_PREFIX = 'cm-acme-http-solver-';
const LABEL_PREFIX = 'acme.cert-manager.io/';

export interface SolverMarks {
  /** The uid of the Challenge that owns it. */
  owner?: string;
  domainHash?: string;
  tokenHash?: string;
}

export interface SolverService extends SolverMarks {
  namespace: string;
  name: string;
  readyEndpoints: number;
}

export function belongsToSolver(metadata: Metadata | undefined): boolean {
  const labelled = metadata?.labels?.[`${LABEL_PREFIX}http01-solver`] === 'true';
  return labelled || metadata?.name?.startsWith(NAME_PREFIX) || ownerOf(metadata) !== undefined;
}

export function slimSolverMarks(metadata: Metadata | undefined): SolverMarks | undefined {
  const domainHash = metadata?.labels?.[`${LABEL_PREFIX}http-domain`];
  const tokenHash = metadata?.labels?.[`${LABEL_PREFIX}http-token`];
  if (metadata?.deletionTimestamp || !(domainHash || tokenHash || belongsToSolver(metadata))) return undefined;
  return { owner: ownerOf(metadata), domainHash, tokenHash };
}

/** The few Services that matter to hosts, so that a change to any other costs no join of hosts. The lists are in step. */
export function solverServices(records: { solver?: SolverMarks }[], services: ServiceInfo[]): SolverService[] {
  const solvers: SolverService[] = [];
  services.forEach(({ namespace, name, readyEndpoints }, index) => {
    const solver = records[index]?.solver;
    if (solver) solvers.push({ ...solver, namespace, name, readyEndpoints });
  });
  return solvers;
}

export function solverFinder(
  services: SolverService[],
  challenges: ChallengeRecord[],
): (challenge: ChallengeRecord) => ChallengeInfo['solver'] {
  const unowned = services.filter((it) => it.owner === undefined);
  const byOwner = groupBy(services, (it) => `${it.namespace}/${it.owner}`);
  const byToken = groupBy(services, (it) => `${it.namespace}/${it.tokenHash}`);
  const byDomain = groupBy(unowned, (it) => `${it.namespace}/${it.domainHash}`);
  const byName = groupBy(
    unowned.filter((it) => it.name.startsWith(NAME_PREFIX)),
    (it) => it.namespace,
  );
  const live = groupBy(challenges.filter(isLiveHttp), (it) => it.ref.namespace);
  return ({ ref: { namespace, uid }, token, host }) => {
    const candidates =
      byOwner.get(`${namespace}/${uid}`) ??
      byToken.get(`${namespace}/${adler32(token)}`) ??
      byDomain.get(`${namespace}/${adler32(host.replace(/^\*\./, ''))}`) ??
      (live.get(namespace)?.length === 1 ? byName.get(namespace) : undefined);
    const found = candidates?.find((it) => it.readyEndpoints > 0) ?? candidates?.[0];
    return found && { service: found.name, readyEndpoints: found.readyEndpoints };
  };
}

function ownerOf(metadata: Metadata | undefined): string | undefined {
  return metadata?.ownerReferences?.find((it) => it.kind === 'Challenge')?.uid;
}

/** The checksum that cert-manager puts in labels. */
function adler32(text: string): number {
  let low = 1;
  let high = 0;
  for (const byte of Buffer.from(text)) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return high * 65_536 + low;
}
