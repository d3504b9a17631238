import { hasToken } from './api.ts';
import { type Child, h } from './dom.ts';
import { findingsSection, historySection, notCheckedSection } from './findings.ts';
import { hostsSection } from './hosts.ts';
import { networkSection } from './network.ts';
import { isPaused, type State } from './state.ts';
import { type Headline, statusView, tokenForm } from './status.ts';
import { sweepForm, sweepSection } from './sweep.ts';

const SECTIONS = { findings: 'Findings', network: 'Nodes', hosts: 'Hosts', history: 'Recent' };

export function canSweep({ data, link, sweep }: State): boolean {
  return data !== undefined && link.kind === 'live' && !isPaused(data.report) && sweep.kind !== 'running';
}

export function pageView(state: State, headline: Headline): Child {
  const { link, search, sweep } = state;
  const data = link.kind === 'locked' ? undefined : state.data;
  const links = Object.entries(SECTIONS).map(([id, title]) => h('a', { href: `#${id}` }, title));
  // The headline scrolls away, and old data must not pass for new further down.
  const warning = headline.outdated && h('strong.warning', {}, headline.title);
  return [
    h('header', {}, h('div.bar', {}, h('span.brand', {}, 'whydns'), data && h('nav', {}, links), warning)),
    h(
      headline.outdated ? 'main.outdated' : 'main',
      {},
      h('div.top', {}, statusView(headline, data?.report), data && sweepForm(canSweep(state))),
      link.kind === 'locked' && tokenForm(hasToken()),
      data && [
        sweepSection(sweep),
        findingsSection(data.report, search.findings),
        notCheckedSection(data.report),
        networkSection(data.network, search.nodes),
        hostsSection(data.hosts, data.report.generatedAt, search.hosts),
        historySection(data.history),
        h('footer.quiet', {}, `whydns ${data.report.version}`),
      ],
    ),
  ];
}
