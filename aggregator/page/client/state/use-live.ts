// Decides when the page refreshes.
import { useLayoutEffect, useState } from 'preact/hooks';
import { setToken } from './api.ts';
import { CONNECTING, type Live, withAnswer } from './live.ts';
import { load, type Search } from './load.ts';

const REFRESH_MS = 3000;
const TYPING_PAUSE_MS = 150;

/** Each new one starts the refreshes over, after its delay. */
interface Polling {
  search: Search;
  delayMs: number;
}

export interface LiveControls {
  live: Live;
  search: Search;
  searchFor(changes: Partial<Search>): void;
  signIn(token: string): void;
}

/** Refreshes until a token is needed, or the returned function is called. */
function poll({ search, delayMs }: Polling, update: (change: (live: Live) => Live) => void): () => void {
  let stopped = false;
  let timer = window.setTimeout(refresh, delayMs);

  async function refresh(): Promise<void> {
    const answer = await load(search);
    // A slow answer to an earlier search must not replace a later one.
    if (stopped) return;
    if (answer.link.kind !== 'locked') timer = window.setTimeout(refresh, REFRESH_MS);
    update((live) => withAnswer(live, answer, Date.now()));
  }

  return () => {
    stopped = true;
    window.clearTimeout(timer);
  };
}

export function useLive(): LiveControls {
  const [live, setLive] = useState<Live>(CONNECTING);
  const [polling, setPolling] = useState<Polling>({ search: { nodes: '', hosts: '' }, delayMs: 0 });
  const refreshIn = (delayMs: number, changes: Partial<Search> = {}): void =>
    setPolling(({ search }) => ({ search: { ...search, ...changes }, delayMs }));

  // An ordinary effect would wait for the next frame before it asked.
  useLayoutEffect(() => poll(polling, setLive), [polling]);

  useLayoutEffect(() => {
    // A browser slows the timers of a hidden tab.
    const catchUp = (): void => {
      if (!document.hidden) refreshIn(0);
    };
    document.addEventListener('visibilitychange', catchUp);
    return () => document.removeEventListener('visibilitychange', catchUp);
  }, []);

  return {
    live,
    search: polling.search,
    searchFor: (changes) => refreshIn(TYPING_PAUSE_MS, changes),
    signIn(token) {
      setToken(token);
      refreshIn(0);
    },
  };
}
