// One refresh: reads all that the page shows, or says why it could not.
import type { Report } from '../../../../core/report/report.ts';
import type { HostsView } from '../../hosts.ts';
import type { NetworkView } from '../../network.ts';
import { hasToken, Refusal, read } from './api.ts';
import type { Answer, Data, Link } from './live.ts';

/** The searches that the aggregator runs, since it sends only the worst of these lists. */
export interface Search {
  nodes: string;
  hosts: string;
}

function linkAfter(error: unknown): Link {
  if (!(error instanceof Refusal))
    return { kind: 'lost', reason: 'It does not answer. Is the port-forward still running?' };
  return error.status === 401 ? { kind: 'locked', tokenRefused: hasToken() } : { kind: 'lost', reason: error.message };
}

export async function load(search: Search): Promise<Answer> {
  try {
    const [report, history, network, hosts] = await Promise.all([
      read<Report>('report'),
      read<{ findings: Data['history'] } & Data['timeline']>('history'),
      read<NetworkView>(`network?q=${encodeURIComponent(search.nodes)}`),
      read<HostsView>(`hosts?q=${encodeURIComponent(search.hosts)}`),
    ]);
    return { link: { kind: 'live' }, data: { report, history: history.findings, timeline: history, network, hosts } };
  } catch (error) {
    return { link: linkAfter(error) };
  }
}
