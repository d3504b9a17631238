import { distinct, groupBy } from '../basics/collections.ts';
import { count, duration, list } from '../basics/words.ts';
import type { SetupFailure } from '../cluster/inventory.ts';
import { present, read, type Scene } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';
import { memberAt } from '../topology/topology.ts';

const QUOTED = 3;
// A plugin that restarts, or fetches more addresses from its cloud, fails for a shorter while than this.
const LASTS_MS = 45_000;
// The kubelet tries again after 10 to 15 s.
const LEAST_SILENCE_MS = 35_000;
const ATTEMPTS_MISSED = 2.5;
// After 25 Events about one pod, the kubelet sends only one in five minutes.
const THROTTLED_AFTER_ATTEMPTS = 20;
const THROTTLED_SILENCE_MS = 360_000;

/** The errors that no setting of one pod can cause. */
const KINDS = [
  {
    sign: /no IP addresses available|failed to assign an IP address|no more IPs available|range is full/i,
    why: 'the network plugin has no free address',
    fix: "Compare the number of pods there with the addresses that the plugin holds, as in /var/lib/cni/networks. If it holds more, release the addresses of pods that are gone. If not, the range or subnet is full: add addresses, or lower the kubelet's maxPods.",
  },
  {
    sign: /already has an IP address different/,
    why: 'the bridge still has an address from an earlier pod range',
    fix: 'Drain the node, and delete the bridge that the error names with ip link delete. The next pod makes it anew.',
  },
  {
    sign: /subnet\.env: no such file|calico\/nodename: no such file|unable to connect to Cilium/i,
    why: "the network plugin's own pod has not set the node up",
    fix: "Read the log of the network plugin's pod there, and restart it.",
  },
];
const OTHER = {
  why: 'the network plugin fails to set up their network',
  fix: "Follow the error in the evidence. Read the log of the network plugin's pod there, and restart it.",
};

// Multus also adds the networks that a pod asks for itself, and those fail in the same words.
const kindOf = ({ error }: SetupFailure): typeof OTHER | undefined =>
  /multus/i.test(error) ? undefined : KINDS.find(({ sign }) => sign.test(error));

/** No Event says that an attempt worked, so the failures are over when the next ones stay away. */
function goesOn(scene: Scene, { attempts, firstAt, lastAt }: SetupFailure): boolean {
  const usualGapMs = (lastAt - firstAt) / (attempts - 1);
  const silenceMs =
    attempts >= THROTTLED_AFTER_ATTEMPTS
      ? THROTTLED_SILENCE_MS
      : Math.max(LEAST_SILENCE_MS, ATTEMPTS_MISSED * usualGapMs);
  return read.msSince(scene, lastAt) <= Math.min(silenceMs, THROTTLED_SILENCE_MS);
}

/** A node may be Ready before its plugin is, so what failed in its first moments does not count. */
function hasLasted({ topology, settings }: Scene, { node, firstAt, lastAt }: SetupFailure): boolean {
  const readySince = topology.nodes.get(node)?.readySince;
  return readySince !== undefined && lastAt - firstAt >= LASTS_MS && lastAt >= readySince + settings.nodeGraceMs;
}

/** An unknown error in one namespace may be that team's own mistake. */
const isNodesFault = (onNode: SetupFailure[]): boolean =>
  onNode.some(kindOf) || distinct(onNode.map(({ namespace }) => namespace)).length > 1;

export const podNetworkSetupFailing: Cause = {
  code: 'pod-network-setup-failing',
  after: [],
  basis: 'inventory',
  diagnose(scene) {
    const lasting = (scene.inventory.setupFailures ?? []).filter(
      (each) => goesOn(scene, each) && hasLasted(scene, each),
    );
    const stuck = [...groupBy(lasting, ({ node }) => node).values()].filter(isNodesFault).flat();
    if (stuck.length === 0) return [];
    const nodes = distinct(stuck.map(({ node }) => node)).sort();
    const where = describeNodes(scene, nodes);
    const known = stuck.filter(kindOf);
    const [kind = OTHER, ...otherKinds] = distinct(known.map(kindOf));
    const { why, fix } = otherKinds.length > 0 ? OTHER : kind;
    const unstartedAgents = read
      .failuresOf(scene, 'report')
      .filter(({ probe }) => probe.network === 'pod' && nodes.includes(probe.node))
      .filter(({ probe }) => memberAt(scene.topology, probe.node, 'pod')?.pod?.addresses.length === 0);
    const describe = ({ namespace, pod, node, attempts, firstAt, lastAt, error }: SetupFailure): string =>
      `pod ${namespace}/${pod} on ${node}, ${attempts} attempts in ${duration(lastAt - firstAt)}: ${error}`;
    return present(unstartedAgents, {
      severity: 'warning',
      nodes,
      summary: `New pods on ${where} cannot start, because ${why}.`,
      evidence: [
        ...distinct([...known, ...stuck])
          .slice(0, QUOTED)
          .map(describe),
        `the kubelets' Events show this for ${count(stuck.length, 'pod')}, in ${list(stuck.map(({ namespace }) => namespace))}`,
      ],
      fix: `Look at ${where}. ${fix}`,
    });
  },
};
