import { distinct, groupBy } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Webhook } from '../cluster/ports.ts';
import type { Statement } from '../cluster/statement.ts';
import { type PodDialProbe, podDialProbe } from '../kinds/index.ts';
import { admits, shuttingOutApiServer } from '../policy/own-pods.ts';
import type { Failure, Holds, Scene, Verdict } from '../readings/index.ts';
import { allHold, anyHolds, bad, excused, good, notBad, pending, present, read } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';
import { apiEndpoints } from '../topology/known-services.ts';
import { backendsOf, dialablePod } from '../topology/ports.ts';
import { ownsAddress } from '../topology/topology.ts';

const WEBHOOKS_QUOTED = 5;

type Dial = Failure<PodDialProbe>;

const behind = ({ inventory }: Scene, { probe }: Dial): Webhook[] =>
  (inventory.webhooks ?? []).filter((webhook) =>
    backendsOf(webhook).some(({ node, port }) => node === probe.node && port === probe.port),
  );

/** Why silence from our own pod would say nothing about a webhook's pod, as far as the API shows. */
function doubtAbout(scene: Scene, dial: Dial): string | undefined {
  const { policies, namespace } = scene.inventory;
  const { port } = dial.probe;
  if (!policies) return `the NetworkPolicies in namespace ${namespace} have not been read, and one may be the reason`;
  const foreign = shuttingOutApiServer(policies, port);
  if (foreign.length > 0 || !admits(policies, 'api-server', port))
    return `a NetworkPolicy in namespace ${namespace} may be the reason${foreign.length > 0 ? ` (${list(foreign)})` : ''}`;
  return behind(scene, dial).some(({ available }) => available)
    ? 'the API server says that it reaches an aggregated API on that port'
    : undefined;
}

/** A policy that cannot be read would close the port on every pod agent, and to other pods too. */
function isNoPolicy(scene: Scene, dial: Dial): Holds {
  const { node, port } = dial.probe;
  const other = read.thirdNode(scene, node);
  if (other === undefined) return 'yes';
  const fromPod = read.control(scene, read.betweenAgents(scene, other, node, port), dial);
  const pod = dialablePod(scene.topology, other);
  // A call to the API server costs more, so it is made only where the other pod gets no answer.
  if (!fromPod.fault || pod === undefined) return notBad(fromPod);
  return anyHolds([notBad(fromPod), good(read.control(scene, podDialProbe(other, pod, port), dial))]);
}

/** The pod network has a known fault at the pod's node, or at one that runs an API server. */
function hasWiderFault(scene: Scene, { probe }: Dial): boolean {
  const servers = apiEndpoints(scene.inventory);
  const runsApiServer = (name: string): boolean => {
    const node = scene.topology.nodes.get(name);
    return node !== undefined && servers.some(({ address }) => ownsAddress(node, address));
  };
  return read.blamedNodes(scene).some((node) => node === probe.node || runsApiServer(node));
}

function titleOf({ kind, name, failurePolicy }: Webhook): string {
  return kind === 'APIService' ? `the aggregated API ${name}` : `the webhook ${name} (failure policy ${failurePolicy})`;
}

function impactOf(webhooks: Webhook[]): string {
  if (webhooks.some(({ failurePolicy }) => failurePolicy === 'Fail'))
    return 'Requests that must pass a webhook there wait, and are then rejected.';
  return webhooks.some(({ kind }) => kind === 'APIService')
    ? 'Requests to that API fail, which can also stall discovery and the deletion of namespaces.'
    : 'Requests that should pass a webhook there wait, and are then admitted without it.';
}

function tell(scene: Scene, dials: Dial[]): Statement {
  const isHarmless = ({ failurePolicy }: Webhook): number => +(failurePolicy === 'Ignore');
  const webhooks = distinct(dials.flatMap((dial) => behind(scene, dial))).sort((a, b) => isHarmless(a) - isHarmless(b));
  const nodes = distinct(dials.map(({ probe }) => probe.node)).sort();
  const portsOf = (some: { port: number }[]): string => `TCP ${list(some.map(({ port }) => String(port)))}`;
  const ports = portsOf(dials.map(({ probe }) => probe));
  const where = describeNodes(scene, nodes);
  return {
    severity: webhooks.every(isHarmless) ? 'warning' : 'critical',
    nodes,
    names: distinct(webhooks.map(({ name }) => name)).sort(),
    summary: `The API server cannot reach pods on ${where} on ${ports}, the port of ${list(webhooks.map(titleOf), 2)}. ${impactOf(webhooks)}`,
    evidence: distinct([
      `the API server to whydns's own pods on ${ports}, where an open path gives a refusal at once: ${read.lineOf(dials)}`,
      dials.find(({ detail }) => detail)?.detail,
      ...webhooks
        .slice(0, WEBHOOKS_QUOTED)
        .map(
          (each) =>
            `${each.kind} ${each.object}: ${titleOf(each)} is called at ${each.calledAt}, and its pods listen on ${portsOf(backendsOf(each))}`,
        ),
    ]),
    fix: `Allow ${ports} from the control plane to the pods, in its firewall rules or the nodes' security group. That is the pod's port, which need not be the Service's. If the control plane has no route to pods, run the server on the host network.`,
  };
}

/** `doubt` is set where the silence is no proof, and ends the sentence of a note. */
function examine(scene: Scene, dial: Dial): { dial: Dial; holds: Holds; doubt?: string } {
  if (hasWiderFault(scene, dial)) return { dial, holds: 'no', doubt: 'the pod network has a wider fault there' };
  const doubt = doubtAbout(scene, dial);
  if (doubt) return { dial, holds: 'no', doubt };
  const holds = allHold(bad(dial), isNoPolicy(scene, dial));
  const byPolicy = 'other pods get none either, so a policy on pods may be the reason';
  return { dial, holds, doubt: holds === 'no' ? byPolicy : undefined };
}

function noteOn(scene: Scene, dials: Dial[], doubt: string): Verdict[] {
  const names = distinct(dials.flatMap((dial) => behind(scene, dial).map(({ name }) => name)));
  const reason = `The API server gets no answer from whydns's own pod on its port, but ${doubt}.`;
  return excused(dials, { check: read.WEBHOOKS_CHECK, reason, names });
}

export const webhookUnreachable: Cause = {
  code: 'webhook-unreachable',
  after: ['overlay-broken'],
  diagnose(scene) {
    const examined = read.failuresOf(scene, 'pod-dial').map((dial) => examine(scene, dial));
    const dialsOf = (some: typeof examined): Dial[] => some.map(({ dial }) => dial);
    const proven = dialsOf(examined.filter(({ holds }) => holds === 'yes'));
    return [
      ...(proven.length > 0 ? present(proven, tell(scene, proven)) : []),
      ...pending(dialsOf(examined.filter(({ holds }) => holds === 'maybe'))),
      ...[...groupBy(examined, ({ doubt }) => doubt)].flatMap(([doubt, some]) =>
        doubt ? noteOn(scene, dialsOf(some), doubt) : [],
      ),
    ];
  },
};
