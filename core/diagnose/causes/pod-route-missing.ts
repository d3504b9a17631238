import { distinct, groupBy } from '../../basics/collections.ts';
import { isInRange } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import { memberAt } from '../../topology/topology.ts';
import type { Pair } from '../blame.ts';
import { type Cause, pending, present } from '../cause.ts';
import { type Cut, crossing, cutEvidence, describeNodes, dnsImpact, findCut, ownPairs, sortNodes } from '../cut.ts';
import { routeBetween } from '../inspection.ts';
import { anyWorks, type Check, type View } from '../view.ts';

const REFERENCES = 2;
const QUOTED = 6;

interface Route {
  from: string;
  to: string;
  /** `works` for a route of that peer's own. A default one, or one for all pods, fails. */
  check: Check;
  line: string;
}

function routeOf(view: View, cut: Cut, [from, to]: Pair): Route {
  const reading = routeBetween(view, from, to, cut.since);
  if (typeof reading === 'string') return { from, to, check: reading, line: '' };
  if (!reading.route) return { from, to, check: 'untested', line: '' };
  const { prefix, device } = reading.route;
  const ownPod = memberAt(view.topology, from, 'pod')?.echo?.address ?? '';
  const isGeneral = prefix === '' || prefix.endsWith('/0') || isInRange(ownPod, prefix);
  const way = prefix === '' ? 'no route' : `${isGeneral ? 'only ' : ''}the route ${prefix} on ${device}`;
  return { from, to, check: isGeneral ? 'fails' : 'works', line: `${from} has ${way} for pods on ${to}` };
}

export const podRouteMissing: Cause = {
  code: 'pod-route-missing',
  holdRounds: 1,
  diagnose(view) {
    const cut = findCut(view);
    if (!cut) return [];
    const sound = [...cut.working].slice(0, REFERENCES).map((key) => {
      const [from = '', to = ''] = key.split(' ');
      return routeOf(view, cut, [from, to]);
    });
    const lacking: Route[] = [];
    const examined = [...sound];
    const sorted = sortNodes(cut, (failures) => {
      const pairs = ownPairs(cut, failures).map(({ probe: { node, peer } }) => [
        routeOf(view, cut, [node, peer]),
        routeOf(view, cut, [peer, node]),
      ]);
      const routes = pairs.flat();
      examined.push(...routes);
      if (routes.some(({ check }) => check === 'unknown')) return 'unknown';
      if (!pairs.every((both) => both.some(({ check }) => check === 'fails'))) return 'works';
      // Where no node has a route for each peer, the network around them does the routing.
      const usual = anyWorks((sound.length > 0 ? sound : routes).map(({ check }) => check));
      if (usual !== 'works') return usual === 'unknown' ? usual : 'untested';
      lacking.push(...routes.filter(({ check }) => check === 'fails'));
      return 'fails';
    });
    const { fails: cutOff, unknown } = sorted;
    if (unknown.length > 0 || (cutOff.length > 0 && !cut.settled))
      return [pending(crossing(view, cut, [...cutOff, ...unknown], 'overlay'))];
    if (cutOff.length === 0) return [];

    const byNode = groupBy(lacking, ({ from }) => from);
    const nodes = [...byNode.keys()].sort();
    const peers = distinct(lacking.map(({ to }) => to)).sort();
    const where = describeNodes(view, nodes);
    return [
      present(crossing(view, cut, cutOff, 'overlay'), {
        severity: 'critical',
        nodes,
        summary: `Routes to the pods on ${list(peers)} are missing on ${where}${dnsImpact(view, cut, cutOff)}.`,
        evidence: distinct([
          ...distinct(lacking.map(({ line }) => line)).slice(0, QUOTED),
          examined.find(({ check }) => check === 'works')?.line,
          ...cutEvidence(view, { ...cut, note: undefined }, cutOff),
        ]),
        fix: `Read the log of the network plugin's pod on ${where}, then restart it so that it sets its routes again. If it uses BGP, check its sessions.`,
      }),
    ];
  },
};
