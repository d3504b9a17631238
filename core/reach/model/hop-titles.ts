// The page's script imports this file too.
import type { HopName } from './result.ts';

export const HOP_TITLES: Record<HopName, string> = {
  name: 'name',
  service: 'Service',
  endpoints: 'endpoints',
  'egress-policy': 'egress policy',
  'ingress-policy': 'ingress policy',
  'pod-network': "pod's network",
  'service-rules': 'Service rules',
  network: 'network',
  backends: 'backends',
  tls: 'TLS',
  http: 'HTTP',
};
