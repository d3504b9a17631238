import type { VNode } from 'preact';
import type { RunningSweep } from '../../../../core/loop/sweeps.ts';
import type { Report } from '../../../../core/report/report.ts';
import { count, number } from '../parts/format.ts';
import { Marked } from '../parts/marks.tsx';
import { Section } from '../parts/section.tsx';
import { Time } from '../parts/time.tsx';
import { headlineOfSweep } from '../state/headline.ts';
import type { Sweep } from '../state/use-sweep.ts';
import { FindingCards } from './finding-cards.tsx';
import { GapList } from './not-checked.tsx';

function Progress({ progress }: { progress?: RunningSweep }): VNode {
  const { done = 0, planned = 0, undecided = 0 } = progress ?? {};
  const confirming = undecided > 0 ? `, confirming ${count(undecided, 'failure')}` : '';
  return (
    <div>
      <p>{planned > 0 ? `${number(done)} of ${count(planned, 'probe')} done${confirming}` : 'Starting the sweep'}</p>
      <progress aria-label="Sweep" max={planned + undecided || 1} value={planned > 0 ? done : undefined} />
    </div>
  );
}

function Result({ report }: { report: Report }): VNode {
  // As the aggregator read it, since what was typed may hold a password.
  const name = report.asked?.[0]?.name ?? '';
  const { look, title, detail, basis } = headlineOfSweep(report);
  const probes = Object.values(report.coverage).reduce((sum, { checked }) => sum + checked, 0);
  return (
    <>
      <p class="line">
        <Marked look={look} text={`${title}. ${detail}.`} />
        <span class="when">
          {`${count(probes, 'probe')}${name && `, with ${name}`}, at `}
          <Time iso={report.generatedAt} />
        </span>
      </p>
      {basis && <p class="quiet">{basis}</p>}
    </>
  );
}

export function SweepSection({ sweep, onDismiss }: { sweep: Sweep; onDismiss(): void }): VNode | null {
  if (sweep.kind === 'idle') return null;
  const dismiss = sweep.kind !== 'running' && (
    <button id="dismiss-sweep" class="plain" type="button" onClick={onDismiss}>
      Dismiss
    </button>
  );
  return (
    <Section id="sweep" title="Sweep" aside={dismiss}>
      <div class="card padded">
        {sweep.kind === 'running' && <Progress progress={sweep.progress} />}
        <div id="sweep-result" role="status">
          {sweep.kind === 'done' && <Result report={sweep.report} />}
          {sweep.kind === 'failed' && (
            <p>
              <Marked look="unknown" text={`No result: ${sweep.reason}`} />
            </p>
          )}
        </div>
      </div>
      {sweep.kind === 'done' && (
        <div key={sweep.id}>
          <FindingCards
            findings={sweep.report.findings}
            now={sweep.report.generatedAt}
            openAtFirst={sweep.name ? 1 : 0}
          />
          {sweep.report.notChecked.length > 0 && <GapList gaps={sweep.report.notChecked} />}
        </div>
      )}
    </Section>
  );
}
