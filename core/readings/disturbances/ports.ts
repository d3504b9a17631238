// The ports that whydns cannot try, or whose result says nothing about the cluster.
import { distinct, groupBy } from '../../basics/collections.ts';
import { count, list } from '../../basics/words.ts';
import type { ServicePort, Webhook } from '../../cluster/ports.ts';
import { backendsOf, chooseDials, choosePorts, MAX_SERVICE_PORTS } from '../../topology/ports.ts';
import { failuresOf } from '../base/failures.ts';
import type { Scene } from '../base/scene.ts';
import { impossible, remark, type Verdict } from '../base/verdict.ts';
import { PORTS_CHECK, WEBHOOKS_CHECK } from '../network/ports.ts';
import type { Disturbance } from './disturbance.ts';

const UNPLACED: Record<Extract<Webhook['backends'], string>, string> = {
  outside: 'Its address is outside the cluster, or is not known to be that of a pod.',
  'host-network': "It listens on a node's own address, where whydns could not try its port without connecting to it.",
  'none-ready':
    'Its Service is missing or has no ready pod on that port, so calls to it fail whatever the network does.',
};

function untriedPorts(scene: Scene): Verdict[] {
  const { barred, surplus } = choosePorts(scene);
  const { namespace, policies } = scene.inventory;
  const note = (ports: ServicePort[], why: string): Verdict[] =>
    ports.length > 0
      ? remark({ check: PORTS_CHECK, reason: `TCP ${list(ports.map(({ port }) => String(port)))}: ${why}` })
      : [];
  const whyBarred = policies
    ? `a NetworkPolicy in namespace ${namespace} may keep the pod agents from each other there.`
    : `the NetworkPolicies in namespace ${namespace} have not been read, and one of them could close a port.`;
  return [
    ...note(barred, whyBarred),
    ...note(surplus, `only the ${count(MAX_SERVICE_PORTS, 'most used port')} are tried.`),
  ];
}

function untriedWebhooks(scene: Scene): Verdict[] {
  const dialled = new Set(chooseDials(scene).map(({ port }) => port));
  function whyNot(webhook: Webhook): string | undefined {
    if (webhook.available) return undefined;
    if (typeof webhook.backends === 'string') return UNPLACED[webhook.backends];
    if (backendsOf(webhook).some(({ port }) => dialled.has(port))) return undefined;
    return 'No pod agent is ready beside its pods, or webhooks use more ports than whydns tries.';
  }
  return [...groupBy(scene.inventory.webhooks ?? [], whyNot)].flatMap(([reason, webhooks]) =>
    reason ? remark({ check: WEBHOOKS_CHECK, reason, names: distinct(webhooks.map(({ name }) => name)) }) : [],
  );
}

function inconclusiveDials(scene: Scene): Verdict[] {
  const failures = failuresOf(scene, 'pod-dial').filter(({ fault }) => fault === 'dial-error');
  const reason = `The API server's proxy to whydns's own pods cannot be used: ${failures[0]?.detail}`;
  return impossible(failures, { check: WEBHOOKS_CHECK, reason });
}

export const portBlindSpots: Disturbance = {
  voids: (scene) => [...untriedPorts(scene), ...untriedWebhooks(scene), ...inconclusiveDials(scene)],
};
