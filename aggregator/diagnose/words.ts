import { distinct, least } from '../collections.ts';
import type { Fault, Series } from '../evidence/series.ts';
import { type DnsServer, hasRandomLabel, type Probe } from '../plan/probe.ts';
import { isFromHere } from '../plan/standalone.ts';
import type { Failure } from './view.ts';

const MAX_LISTED = 4;

/** "a, b and c", or "a, b, c, d and 7 more". */
export function list(items: Iterable<string | undefined>, limit = MAX_LISTED): string {
  const all = distinct(items);
  const shown = all.length > limit + 1 ? [...all.slice(0, limit), `${all.length - limit} more`] : all;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

export function duration(ms: number): string {
  if (ms < 10) return `${ms.toFixed(1)} ms`;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 1 : 0))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

/** Goes before "cluster DNS lookups". */
export function share(fraction: number): string {
  if (fraction >= 1) return 'all';
  if (fraction < 0.01) return 'under 1% of';
  return Math.abs(fraction - 0.5) < 0.05 ? 'about half of all' : `about ${Math.round(fraction * 100)}% of all`;
}

/** "3 of 24 answered", over the runs since a moment. */
export function tally(all: Iterable<Series | undefined>, since: number): string {
  const samples = distinct(all).flatMap((series) => series.samples.filter(({ at }) => at >= since));
  if (samples.length === 0) return 'not checked';
  return `${samples.filter(({ fault }) => fault === undefined).length} of ${samples.length} answered`;
}

/** The same, for failures since the first of them began. */
export function tallyOf(failures: Failure[]): string {
  return tally(
    failures.map(({ series }) => series),
    least(failures.map(({ since }) => since)),
  );
}

const FAULTS: Record<Fault, string> = {
  timeout: 'timeout',
  refused: 'connection refused',
  unreachable: 'unreachable',
  closed: 'connection closed',
  malformed: 'invalid reply',
  silent: 'silent',
  'dial-error': 'error',
  servfail: 'SERVFAIL',
  'dns-refused': 'REFUSED',
  'dns-error': 'DNS error',
  nxdomain: 'NXDOMAIN',
  nodata: 'empty answer',
  'wrong-answer': 'wrong answer',
  'wrong-responder': 'answered by another agent',
  'table-full': 'conntrack table nearly full',
  'broken-link': 'not served',
};

export function faultWords(fault: Fault): string {
  return FAULTS[fault];
}

export function faults(failures: Failure[]): string {
  return list(failures.map(({ last }) => FAULTS[last.fault]));
}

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
