// What the page's views are made from, played out in the model's virtual time.
import { createEvidenceStore } from '../../core/evidence/store.ts';
import { denied, fetched, found, ingress, observation, page } from '../../core/ingress/links/test-observations.ts';
import { type Assessment, createMonitor, TICKS_PER_ROUND } from '../../core/loop/monitor.ts';
import type { World } from '../../core/loop/world.ts';
import { plan } from '../../core/plan/plan.ts';
import { SEARCH_DOMAIN } from '../model/cluster.ts';
import type { Fault } from '../model/fault.ts';
import { servedAt } from '../model/host-probe.ts';
import { createModel } from '../model/model.ts';

const MAX_TICKS = 200;
const ADDRESS = '11.0.0.1';
const CATCH_ALL = '203.0.113.7';

/** The first assessment with a critical finding or, without a fault, one after every path has been probed. */
export async function assessNodes(nodes: number, fault?: Fault): Promise<Assessment> {
  const model = createModel({ nodes });
  if (fault) model.stage(fault);
  for (let tick = 0; tick < MAX_TICKS; tick++) {
    const assessment = await model.tick();
    const critical = assessment.findings.some(({ severity }) => severity === 'critical');
    if (fault ? critical : tick >= 2 * TICKS_PER_ROUND) return assessment;
  }
  throw new Error('The fault gave no critical finding.');
}

/** Every name under the search domain has an address, so pods look for the one ingress host there. */
export async function assessSearchWildcard(): Promise<Assessment> {
  const model = createModel({ nodes: 3, hosts: 1 });
  model.stage({
    upstream: (_, name) => (name.endsWith(`.${SEARCH_DOMAIN}`) && !/^n\d/.test(name) ? [CATCH_ALL] : undefined),
  });
  for (let tick = 0; tick < MAX_TICKS; tick++) {
    const assessment = await model.tick();
    const { findings, diagnosis } = assessment;
    const claimsHost = diagnosis.conclusions.some(({ claims }) => claims.some(({ probe }) => probe.kind === 'host'));
    if (claimsHost && findings.some(({ severity }) => severity === 'critical')) return assessment;
  }
  throw new Error('The wildcard gave no finding that explains the host.');
}

/** Before any agent has reported. */
export const assessStart = (): Promise<Assessment> => createModel({ nodes: 3 }).tick();

/** Hosts h1.example.com and on, all in the namespace shop. One has the fault. */
export async function assessHosts(
  count: number,
  broken: string,
  fault: 'no-record' | 'expired' = 'no-record',
): Promise<Assessment> {
  const model = createModel({ nodes: 3, settings: { hostGraceMs: 0 } });
  await model.advance(0);
  const hosts = Array.from({ length: count }, (_, index) => ({
    name: `h${index + 1}.example.com`,
    namespace: 'shop',
    sources: [ingress({ addresses: [ADDRESS], tls: 'terminated', rules: [{ path: '/', backends: [] }] })],
    changedAt: 0,
  }));
  const working = {
    authority: found(ADDRESS),
    pod: found(ADDRESS),
    ownAddresses: [ADDRESS],
    fetches: [fetched(ADDRESS, [{ status: 404 }])],
    pages: [page('/', 200)],
  };
  const base = model.world.situation();
  const inventory = { ...base.inventory, hosts };
  const planned = plan(inventory, base.topology, base.settings, base.now);
  const world: World = {
    sleep: model.advance,
    situation: () => ({ ...base, inventory, plan: planned, now: model.cluster.clock.now() }),
    async run(probe) {
      if (probe.kind !== 'host') return model.world.run(probe);
      const { name } = probe.host;
      const at = model.cluster.clock.now();
      const faulty = {
        'no-record': { authority: denied(), pod: denied(), fetches: [], https: undefined, pages: undefined },
        expired: { https: [servedAt(ADDRESS, name, at, -3.5)] },
      }[fault];
      const https = [servedAt(ADDRESS, name, at, 80.5)];
      const host = observation({ at, ...working, https, ...(name === broken && faulty) });
      return { at, ending: 'answered', rttMs: 1, host };
    },
  };
  const monitor = createMonitor(world, createEvidenceStore());
  for (let tick = 0; tick < MAX_TICKS; tick++) {
    const { assessment } = monitor.tick();
    if (assessment.findings.some(({ tenant }) => tenant)) return assessment;
    await model.advance(base.settings.roundMs / TICKS_PER_ROUND);
    await model.advance(0);
  }
  throw new Error('The broken host gave no finding.');
}
