// What a probe would find in the constructed cluster. Nothing is sent.
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Network } from '../../../core/cluster/inventory.ts';
import * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import * as layout from './layout.ts';

export interface Place {
  index: number;
  network: Network;
}

export interface Conditions {
  replicas: number;
  /** The node that has lost its overlay. */
  cut?: number;
}

type Result = MessageInitShape<typeof pb.ResultSchema>;

const NXDOMAIN = 3;

export const identityOf = ({ index, network }: Place): string =>
  (index * 2 + +(network === 'pod')).toString(16).padStart(16, '0');

/** Whether one run gets no reply. */
export function isLost(from: Place, { address, kind }: pb.Probe, { cut, replicas }: Conditions): boolean {
  if (cut === undefined || kind.case === 'inspect' || address === layout.UPSTREAM) return false;
  const to = layout.placeOf(
    address === layout.DNS_SERVICE ? layout.replicaAddress(Math.floor(Math.random() * replicas)) : address,
  );
  return to.network === 'pod' && to.index !== from.index && (to.index === cut || from.index === cut);
}

function addressOf(name: string): string | undefined {
  if (name === `kubernetes.default.svc.${layout.DOMAIN}`) return layout.API_SERVICE;
  if (name === `kube-dns.kube-system.svc.${layout.DOMAIN}`) return layout.DNS_SERVICE;
  if (name === 'www.example.com') return '203.0.113.80';
  const [, kind, index] = /^(service|worker-pool-a)-(\d+)\./.exec(name) ?? [];
  return kind && (kind === 'service' ? layout.serviceAddress : layout.hostAddress)(Number(index));
}

function answerTo({ name, type, randomLabel }: pb.DnsProbe): Result['dns'] {
  const data = randomLabel ? undefined : addressOf(name);
  const answers = data && type === 'A' ? [{ name, type, ttl: 30, data }] : [];
  const soa = { name: layout.DOMAIN, type: 'SOA', ttl: 30, data: 'ns.dns.test hostmaster.test 1 7200 1800 86400 30' };
  return {
    name: randomLabel ? `random.${name}` : name,
    rcode: data ? 0 : NXDOMAIN,
    recursionAvailable: true,
    answers,
    authorities: answers.length > 0 ? [] : [soa],
  };
}

function hostResult({ name, path, visitsHttps }: pb.HostProbe, server: string, lost: boolean): Result['host'] {
  if (lost) return { pod: { server, name, reason: pb.Reason.TIMEOUT }, authority: { reason: pb.Reason.TIMEOUT } };
  const address = layout.INGRESS;
  const lookup = { server, name, reason: pb.Reason.ANSWERED, addresses: [address], ttl: 300 };
  const hop = { url: `http://${name}${path}`, address, reason: pb.Reason.ANSWERED, connected: true, status: 404 };
  const { notBefore: notBeforeMs, notAfter: notAfterMs } = layout.VALIDITY;
  const names = { subject: name, names: [name], nameCount: 1, coversName: true };
  const certificate = { ...names, issuer: 'An issuer', notBeforeMs, notAfterMs, serial: '01', fromPublicCa: true };
  const { reason } = lookup;
  return {
    https: visitsHttps ? [{ address, reason, tls: { reason, certificate }, http: { reason, status: 200 } }] : [],
    pod: lookup,
    authority: lookup,
    ownAddresses: [address],
    fetches: [{ address, hops: [hop], end: pb.FetchEnd.RESPONSE }],
  };
}

/** Less its id and times. */
export function resultOf({ kind, address }: pb.Probe, lost: boolean): Result {
  const reason = pb.Reason.ANSWERED;
  if (kind.case === 'host') return { reason, host: hostResult(kind.value, address, lost) };
  if (lost) return { reason: pb.Reason.TIMEOUT };
  if (kind.case === 'dns') return { reason, dns: answerTo(kind.value) };
  if (kind.case === 'echo') return { reason, responder: identityOf(layout.placeOf(address)) };
  if (kind.case !== 'inspect') return { reason };
  const route = address ? { prefix: `${address}/32`, device: 'overlay0' } : undefined;
  const conntrack = { count: 1000, max: 131_072 };
  return { reason, inspection: { forwardsIpv4: true, bridgeNetfilter: true, conntrack, route } };
}
