import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { anyOf, good, isBad, isGood, isUnknown, type Reading, read } from '../readings/index.ts';
import { type Cause, crossing, cutEvidence, describeNodes, dnsImpact, judgeCut, ownPairs } from '../reasoning/index.ts';
import { pluginName, pluginState, routeAdvice } from '../reasoning/network-advice.ts';

const REFERENCES = 2;
const QUOTED = 6;

type KernelRoute = Reading & { from: string; to: string };

export const podRouteMissing: Cause = {
  code: 'pod-route-missing',
  after: ['forwarding-off', 'node-path-blocked'],
  outageRounds: 2.4,
  perFamily: true,
  diagnose(scene) {
    const cut = read.cut(scene);
    if (!cut) return [];
    const route = (from = '', to = ''): KernelRoute => ({ ...read.routeToPods(scene, from, to, cut), from, to });
    const ofWorkingPairs = [...cut.working].slice(0, REFERENCES).map((key) => route(...key.split(' ')));
    const examined = [...ofWorkingPairs];
    const lacking: KernelRoute[] = [];
    return judgeCut(scene, {
      holds(pairs) {
        const bothWays = ownPairs(cut, pairs).map(({ probe: { node, peer } }) => [
          route(node, peer),
          route(peer, node),
        ]);
        const routes = bothWays.flat();
        examined.push(...routes);
        if (routes.some(isUnknown)) return 'maybe';
        if (!bothWays.every((both) => both.some(isBad))) return 'no';
        // Where no node has a route for each peer, the network around them does the routing.
        const othersHaveOne = good(anyOf(ofWorkingPairs.length > 0 ? ofWorkingPairs : routes));
        if (othersHaveOne === 'yes') lacking.push(...routes.filter(isBad));
        return othersHaveOne;
      },
      claims: (side) => crossing(scene, side, 'overlay'),
      tell(side) {
        const nodes = distinct(lacking.map(({ from }) => from)).sort();
        const where = describeNodes(scene, nodes);
        return {
          severity: 'critical',
          nodes,
          summary: `Routes to the pods on ${list(lacking.map(({ to }) => to).sort())} are missing on ${where}${dnsImpact(scene, side)}.`,
          evidence: distinct([
            ...distinct(lacking.map((each) => each.line())).slice(0, QUOTED),
            examined.find(isGood)?.line(),
            ...cutEvidence(scene, side),
          ]),
          fix: `Read the log of ${pluginName(scene.inventory)}'s pod on ${where}, then restart it so that it sets its routes again.${routeAdvice(scene.inventory)} ${pluginState(scene.inventory, nodes)}`,
        };
      },
    });
  },
};
