// What follows from the purpose of a DNS question.
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Purpose } from '../probes/probe.ts';
import type { Area } from './kind.ts';

export const LEAVES_CLUSTER: Record<Purpose, boolean> = {
  cluster: false,
  unconnected: false,
  'long-lived': false,
  paired: false,
  'from-host': false,
  aaaa: false,
  'own-domain': false,
  absent: false,
  service: false,
  outside: true,
  'host-outside': true,
  suffix: true,
  'aaaa-outside': true,
  'outside-tcp': true,
  'outside-loss': true,
  zone: true,
  egress: true,
  upstream: true,
  'node-name': true,
  host: true,
  extra: true,
};

export const DNS_AREAS: Record<`dns ${Purpose}`, Area> = {
  'dns cluster': 'clusterDns',
  'dns unconnected': 'clusterDns',
  'dns long-lived': 'clusterDns',
  'dns paired': 'clusterDns',
  'dns from-host': 'clusterDns',
  'dns aaaa': 'clusterDns',
  'dns own-domain': 'clusterDns',
  'dns absent': 'clusterDns',
  'dns outside': 'outside',
  'dns host-outside': 'outside',
  'dns aaaa-outside': 'outside',
  'dns outside-tcp': 'outside',
  'dns outside-loss': 'outside',
  'dns zone': 'outside',
  'dns egress': 'outside',
  'dns upstream': 'outside',
  'dns suffix': 'outside',
  'dns service': 'services',
  'dns node-name': 'nodeNames',
  'dns host': 'hosts',
  'dns extra': 'configured',
};

/** The other purposes use a fresh, connected socket. */
export const SOCKET_STYLES: Partial<Record<Purpose, pb.SocketStyle>> = {
  unconnected: pb.SocketStyle.UNCONNECTED,
  'long-lived': pb.SocketStyle.LONG_LIVED,
  paired: pb.SocketStyle.PAIRED,
};
