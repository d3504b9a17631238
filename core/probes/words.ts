import { isFromHere } from '../cluster/origin.ts';
import { type DnsServer, hasRandomLabel, type Probe } from './probe.ts';

export function server({ role, address, port, pod, node }: DnsServer): string {
  if (role === 'nameserver' && port !== 53) return `nameserver ${address} (port ${port})`;
  if (role === 'replica') return `replica ${pod ?? address}${node ? ` on ${node}` : ''}`;
  return `${role === 'service' ? 'the Service address' : role} ${address}`;
}

export function describeProbe(probe: Probe): string {
  const from = isFromHere(probe) ? probe.node : `${probe.network === 'pod' ? 'a pod on' : 'host'} ${probe.node}`;
  switch (probe.kind) {
    case 'echo':
      return `${probe.transport.toUpperCase()} echo${probe.bytes ? ` of ${probe.bytes} bytes` : ''} from ${from} to ${probe.peer}`;
    case 'inspect':
      return `the network settings of ${from}`;
    case 'connect':
      return `TCP from ${from} to port ${probe.port} on ${probe.peer}`;
    case 'dns': {
      const name = hasRandomLabel(probe) ? `a random name under ${probe.name}` : probe.name;
      const style = ['unconnected', 'long-lived', 'paired'].includes(probe.purpose) ? `, ${probe.purpose}` : '';
      return `${name} (${probe.type}, ${probe.transport.toUpperCase()}${style}) from ${from} via ${server(probe.server)}`;
    }
    case 'host':
      return `the host ${probe.host.name}, from ${from}`;
    case 'target':
      return `${probe.target.label}, from ${from}`;
    case 'report':
      return `reports of the ${probe.network} agent on ${probe.node}`;
    case 'kubelet-dial':
      return `the API server's call to the kubelet on ${probe.node}`;
    case 'heartbeat':
      return `the Lease of ${probe.node}`;
  }
}
