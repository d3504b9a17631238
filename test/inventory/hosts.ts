// Kubernetes objects, and an inventory that is made from them, for the tests of ingress hosts.

import {
  slimCertificate,
  slimChallenge,
  slimOrder,
  slimRequest,
} from '../../aggregator/inventory/ingress/cert-manager.ts';
import { slimHostEvent } from '../../aggregator/inventory/ingress/events.ts';
import { slimGateway, slimHttpRoute } from '../../aggregator/inventory/ingress/gateways.ts';
import { slimIngressClass } from '../../aggregator/inventory/ingress/ingress-classes.ts';
import { slimIngress } from '../../aggregator/inventory/ingress/ingresses.ts';
import { slimIssuer } from '../../aggregator/inventory/ingress/issuers.ts';
import { slimRoute } from '../../aggregator/inventory/ingress/openshift-routes.ts';
import { slimService, slimSlice } from '../../aggregator/inventory/services.ts';
import { createStore } from '../../aggregator/inventory/store.ts';

export const NOW = 9_000_000;
const CUTS = {
  ingressClasses: slimIngressClass,
  ...{ ingresses: slimIngress, gateways: slimGateway, httpRoutes: slimHttpRoute, routes: slimRoute },
  ...{ certificates: slimCertificate, orders: slimOrder, challenges: slimChallenge, hostEvents: slimHostEvent },
  requests: slimRequest,
  ...{ issuers: slimIssuer, clusterIssuers: slimIssuer, services: slimService, slices: slimSlice },
};
export const at = (seconds) => new Date(seconds * 1000).toISOString();
export const made = (seconds) => ({ creationTimestamp: at(seconds) });
export const object = (name, spec, status, metadata) => ({
  metadata: { name, uid: name, namespace: 'ns', ...made(100), ...metadata },
  spec,
  status,
});
export const ingress = (name, hosts, { ip, tls, ...metadata } = {}) =>
  object(
    name,
    { rules: hosts.map((host) => ({ host })), tls },
    { loadBalancer: { ingress: ip && [{ ip }] } },
    metadata,
  );
export const challenge = (name, spec, status, metadata) =>
  object(
    name,
    { type: 'HTTP-01', dnsName: 'a.test', token: 't', key: 'k', url: 'https://ca/1', ...spec },
    status,
    metadata,
  );
export const certificate = (name, dnsNames, issuerRef, status, metadata) =>
  object(name, { dnsNames, secretName: name, issuerRef }, status, metadata);
export const issuer = (name, ...solvers) => object(name, { acme: { server: 'https://ca/dir', solvers } });
export const condition = (type, status, reason, seconds = 100) => ({
  type,
  status,
  reason,
  lastTransitionTime: at(seconds),
});

export function setUp(objects = {}) {
  const names = [...Object.keys(CUTS), 'nodes', 'agents', 'warnings', 'dnsCandidates', 'corefiles'];
  names.push('policies', 'validating', 'mutating', 'apiServices', 'setupEvents');
  const items = Object.fromEntries(names.map((name) => [name, []]));
  const states = Object.fromEntries(names.map((name) => [name, { listed: true }]));
  const sources = Object.fromEntries(names.map((it) => [it, { items: () => items[it], state: () => states[it] }]));
  const clock = { now: NOW };
  const inventory = createStore(sources, { namespace: 'ns', aggregatorNode: 'n' }, () => clock.now);
  function set(changes) {
    for (const [name, list] of Object.entries(changes)) items[name] = list.map((it) => CUTS[name](it)).filter(Boolean);
    return inventory().hosts;
  }
  return { set, states, clock, inventory, hosts: set(objects) };
}

export const byName = (hosts, pick) => Object.fromEntries(hosts.map((it) => [it.name, pick(it)]));
