import { distinct, greatest } from '../basics/collections.ts';
import { heartbeatProbe } from '../kinds/heartbeat.ts';
import { kubeletDialProbe } from '../kinds/kubelet-dial.ts';
import { isLookup } from '../kinds/traits.ts';
import { dialPodOf, memberAt, NETWORKS } from '../topology/topology.ts';
import { type Cause, pending } from './cause.ts';
import { involvedNodes } from './travel.ts';
import type { Failure, View } from './view.ts';

// Kubernetes takes up to 50 s to call a dead node NotReady. One that is still Ready after this lives.
const NOT_READY_WITHIN_MS = 90_000;
// Bounds the API calls that many silent nodes can cause.
const MAX_NODES_ASKED_AFTER = 8;

const isPointed = ({ probe, lapsed }: Failure): boolean =>
  !lapsed && (!isLookup(probe) || probe.server.role === 'replica');

function heardAt(view: View, node: string): number {
  return greatest(NETWORKS.map((network) => memberAt(view.topology, node, network)?.state?.lastHeardAt ?? 0));
}

/** The latest moment at which the node is known to have been running. */
function aliveAt(view: View, node: string): number {
  const beats = view.peek(heartbeatProbe(node))?.samples ?? [];
  // Only a change shows life, as the kubelet's clock is not ours.
  const beforeChange = beats.findLast(({ detail }) => detail !== beats.at(-1)?.detail);
  return greatest([heardAt(view, node), beforeChange?.at ?? 0, view.peek(kubeletDialProbe(node, ''))?.lastOkAt ?? 0]);
}

/** A node that dies or reboots stays Ready for most of a minute, and looks like a blocked path. */
export const nodeMayBeDown: Cause = {
  code: 'node-may-be-down',
  holdRounds: 0,
  diagnose(view) {
    const lastAlive = new Map<string, number>();
    const inDoubt = (node: string, { since }: Failure): boolean => {
      if (!view.topology.nodes.has(node)) return false;
      const at = lastAlive.get(node) ?? aliveAt(view, node);
      lastAlive.set(node, at);
      const outlived =
        view.inventory.staleSince === undefined && view.now - Math.max(at, view.startedAt) > NOT_READY_WITHIN_MS;
      // A last report may be on its way while the first probe is lost.
      return !outlived && at < since + view.settings.timeoutMs / 4;
    };
    const doubts: { node: string; failure: Failure }[] = [];
    const doubt = (failures: Failure[], fits: (node: string, failure: Failure) => boolean): void => {
      for (const failure of failures) {
        const node = involvedNodes(view, failure).find((each) => fits(each, failure));
        if (node !== undefined) doubts.push({ node, failure });
      }
    };
    const pointed = view.failures.filter(isPointed);
    doubt(pointed, inDoubt);
    // The rest say nothing of any one node, and wait only for one that has failed more than once.
    const suspected = new Set(doubts.filter(({ failure }) => failure.series.failures > 1).map(({ node }) => node));
    if (suspected.size > 0)
      doubt(
        view.failures.filter((failure) => !isPointed(failure)),
        (node) => suspected.has(node),
      );
    // Someone may reboot a node that has a fault. What failed before then must not be read with what fails since.
    const gone = new Set(
      [...suspected].filter((node) => aliveAt(view, node) < heardAt(view, node) + view.settings.roundMs),
    );
    if (gone.size > 0) doubt(pointed, (node, { since }) => gone.has(node) && since < heardAt(view, node));
    for (const node of [...suspected].slice(0, MAX_NODES_ASKED_AFTER)) {
      const pod = dialPodOf(view.topology, node);
      if (pod) view.look(kubeletDialProbe(node, pod));
      view.look(heartbeatProbe(node));
    }
    return doubts.length > 0 ? [pending(distinct(doubts.map(({ failure }) => failure)))] : [];
  },
};
