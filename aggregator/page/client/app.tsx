// Holds the page's state, and hands each section its share.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { FindingsSection } from './sections/findings.tsx';
import { Header } from './sections/header.tsx';
import { HistorySection } from './sections/history.tsx';
import { HostsSection } from './sections/hosts.tsx';
import { NetworkSection } from './sections/network.tsx';
import { NotCheckedSection } from './sections/not-checked.tsx';
import { ReachSection } from './sections/reach.tsx';
import { Status } from './sections/status.tsx';
import { SweepSection } from './sections/sweep.tsx';
import { SweepForm } from './sections/sweep-form.tsx';
import { TokenForm } from './sections/token-form.tsx';
import { headlineOf } from './state/headline.ts';
import { isPaused } from './state/live.ts';
import { useAddress } from './state/use-address.ts';
import { useLive } from './state/use-live.ts';
import { useSweep } from './state/use-sweep.ts';

export function App(): VNode {
  const { live, search, searchFor, signIn } = useLive();
  const { sweep, start, dismiss } = useSweep();
  const [findingSearch, setFindingSearch] = useState('');
  const sweepButton = useRef<HTMLButtonElement>(null);

  const { link } = live;
  const data = link.kind === 'locked' ? undefined : live.data;
  const addressed = useAddress(data ? [...data.report.findings, ...data.history] : []);
  const headline = headlineOf(live);
  const canProbe = data !== undefined && link.kind === 'live' && !isPaused(data.report);
  const canSweep = canProbe && sweep.kind !== 'running';

  useLayoutEffect(() => {
    document.title = `${headline.title} · whydns`;
  }, [headline.title]);

  // A search could hide the finding that a link leads to.
  useLayoutEffect(() => setFindingSearch(''), [addressed.anchor]);

  function dismissSweep(): void {
    // The button that has the focus is about to go, along with its section.
    sweepButton.current?.focus();
    dismiss();
  }

  return (
    <>
      <Header hasSections={data !== undefined} warning={headline.outdated ? headline.title : undefined} />
      <main class={headline.outdated ? 'outdated' : undefined}>
        <div class="top">
          <Status headline={headline} report={data?.report} />
          {data && <SweepForm available={canSweep} buttonRef={sweepButton} onStart={start} />}
        </div>
        {link.kind === 'locked' && <TokenForm refused={link.tokenRefused} onToken={signIn} />}
        {data && (
          <>
            <SweepSection sweep={sweep} live={data.report} ended={data.history} onDismiss={dismissSweep} />
            <FindingsSection
              report={data.report}
              addressed={addressed}
              search={findingSearch}
              onSearch={setFindingSearch}
            />
            <NotCheckedSection gaps={data.report.notChecked} />
            <ReachSection available={canProbe} />
            <NetworkSection network={data.network} search={search.nodes} onSearch={(nodes) => searchFor({ nodes })} />
            <HostsSection
              view={data.hosts}
              now={data.report.generatedAt}
              search={search.hosts}
              onSearch={(hosts) => searchFor({ hosts })}
            />
            <HistorySection history={data.history} open={data.report.findings} timeline={data.timeline} />
            <footer class="quiet">{`whydns ${data.report.version}`}</footer>
          </>
        )}
      </main>
    </>
  );
}
