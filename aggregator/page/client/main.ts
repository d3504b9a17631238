// Keeps the state fresh, and turns what the reader does into changes to it.
import type { Report } from '../../../core/report/report.ts';
import type { HostsView } from '../hosts.ts';
import type { NetworkView } from '../network.ts';
import { Refusal, read, setToken } from './api.ts';
import { update } from './dom.ts';
import type { Data, Link, State } from './state.ts';
import { headlineOf } from './status.ts';
import { runSweep } from './sweep.ts';
import { canSweep, pageView } from './view.ts';

const REFRESH_MS = 3000;
const TYPING_PAUSE_MS = 150;

const root = document.getElementById('app') ?? document.body;
const state: State = {
  link: { kind: 'connecting' },
  freshAt: 0,
  search: { nodes: '', hosts: '', findings: '' },
  sweep: { kind: 'idle' },
};
let timer: number | undefined;
let latestRequest = 0;

function change(changes: Partial<State> = {}): void {
  Object.assign(state, changes);
  const headline = headlineOf(state);
  document.title = `${headline.title} · whydns`;
  update(root, pageView(state, headline));
}

async function load(): Promise<Data> {
  const [report, history, network, hosts] = await Promise.all([
    read<Report>('report'),
    read<{ findings: Data['history'] }>('history'),
    read<NetworkView>(`network?q=${encodeURIComponent(state.search.nodes)}`),
    read<HostsView>(`hosts?q=${encodeURIComponent(state.search.hosts)}`),
  ]);
  return { report, history: history.findings, network, hosts };
}

function received(data: Data): Partial<State> {
  const isNew = data.report.generatedAt !== state.data?.report.generatedAt;
  return { data, link: { kind: 'live' }, freshAt: isNew ? Date.now() : state.freshAt };
}

function linkAfter(error: unknown): Link {
  if (!(error instanceof Refusal))
    return { kind: 'cut', reason: 'It does not answer. Is the port-forward still running?' };
  return error.status === 401 ? { kind: 'locked' } : { kind: 'cut', reason: error.message };
}

async function refresh(): Promise<void> {
  const request = ++latestRequest;
  const changes = await load().then(received, (error): Partial<State> => ({ link: linkAfter(error) }));
  // A slow answer to an earlier search must not replace a later one.
  if (request !== latestRequest) return;
  if (changes.link?.kind !== 'locked') refreshIn(REFRESH_MS);
  change(changes);
}

function refreshIn(ms: number): void {
  window.clearTimeout(timer);
  timer = window.setTimeout(refresh, ms);
}

function search(name: keyof State['search'], text: string): void {
  state.search[name] = text;
  if (name === 'findings') change();
  else refreshIn(TYPING_PAUSE_MS);
}

root.addEventListener('input', ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === 'search')
    search(target.name as keyof State['search'], target.value);
});

root.addEventListener('click', ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.id === 'dismiss-sweep') {
    root.querySelector<HTMLElement>('#start-sweep button')?.focus();
    change({ sweep: { kind: 'idle' } });
  }
  const box = root.querySelector<HTMLInputElement>('#search-nodes');
  if (box && target.dataset.node) {
    box.value = target.dataset.node;
    box.focus();
    search('nodes', box.value);
  }
});

root.addEventListener('submit', (event) => {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  const text = form.querySelector('input')?.value.trim() ?? '';
  if (form.id === 'token') {
    setToken(text);
    refreshIn(0);
  } else if (canSweep(state)) {
    void runSweep(text, (sweep) => change({ sweep }));
  }
});

// A browser slows the timers of a hidden tab.
document.addEventListener('visibilitychange', () => {
  if (!document.hidden) refreshIn(0);
});

change();
refreshIn(0);
