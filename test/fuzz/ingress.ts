import assert from 'node:assert/strict';
import { toBinary } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { createHostStore } from '../../aggregator/inventory/ingress/host-store.ts';
import { slimIngress } from '../../aggregator/inventory/ingress/ingresses.ts';
import { createBackendJoin } from '../../aggregator/inventory/ingress-backends.ts';
import { plan } from '../../core/plan/plan.ts';
import { encodeProbe } from '../../core/wire/wire.ts';
import { ProbeSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createModel } from '../model/model.ts';
import { damagedJson } from './damage.ts';
import type { Target } from './target.ts';

const ingress = (name: string) => ({
  metadata: {
    ...{ name, namespace: name, uid: name, creationTimestamp: '2025-01-01T00:00:00Z' },
    annotations: {
      'cert-manager.io/cluster-issuer': 'ca',
      'external-dns.alpha.kubernetes.io/hostname': `www.${name}.example.com`,
      'external-dns.alpha.kubernetes.io/target': 'lb.example.com',
      'whydns/mute': 'moving',
      'whydns/mute-until': '2030-01-31',
    },
  },
  spec: { rules: [{ host: `${name}.example.com` }], tls: [{ hosts: [`*.${name}.example.com`], secretName: 'tls' }] },
  status: { loadBalancer: { ingress: [{ ip: '11.0.0.1' }, { hostname: 'lb.example.com' }] } },
});

/** As the watch does, which leaves out an object that cannot be cut. */
function cut(object: object) {
  try {
    return slimIngress(object) ?? [];
  } catch {
    return [];
  }
}

const model = createModel({ nodes: 3 });
await model.advance(0);
const { inventory, topology, settings, now } = model.world.situation();

function probesOfShop(...objects: object[]) {
  const listOf = (items: unknown[]) => ({ items: () => items, state: () => ({ listed: true }) });
  const collections = new Proxy(
    { ingresses: listOf(objects.flatMap(cut)) },
    { get: (it, key) => it[key] ?? listOf([]) },
  );
  const { hosts } = createHostStore(collections, () => now, createBackendJoin(listOf([]), listOf([])))([]);
  const probes = plan({ ...inventory, hosts }, topology, settings, now)
    .groups.flat()
    .flatMap(({ probe }) => (probe.kind === 'host' ? probe : []));
  for (const probe of probes) toBinary(ProbeSchema, encodeProbe(probe, { id: 1, timeoutMs: 1 }));
  return probes.map(({ host }) => host).filter(({ name }) => name.endsWith('shop.example.com'));
}

const ALONE = probesOfShop(ingress('shop'));
assert.equal(ALONE.length, 2);

export const ingressTargets: Target[] = [
  {
    name: "one odd Ingress leaves another's hosts as they were, and planned",
    runs: 40,
    property: fc.property(damagedJson(ingress('odd')), (json) => {
      assert.deepEqual(probesOfShop(JSON.parse(json), ingress('shop')), ALONE);
    }),
  },
];
