import type { VNode } from 'preact';
import { REST_OF_SWEEP } from '../../../../core/loop/out-of-time.ts';
import type { RunningSweep } from '../../../../core/loop/sweeps.ts';
import type { Report } from '../../../../core/report/report.ts';
import type { EndedFinding } from '../../../../core/report/stored-state.ts';
import { count, number } from '../parts/format.ts';
import { Marked } from '../parts/marks.tsx';
import { Section } from '../parts/section.tsx';
import { whyOvertaken } from '../state/overtaken.ts';
import type { Sweep } from '../state/use-sweep.ts';
import { FindingCards } from './finding-cards.tsx';
import { GapList } from './not-checked.tsx';
import { SweepResult } from './sweep-result.tsx';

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

/** The findings that bear on what was asked come first. */
function Details({ report: { findings, asked, notChecked, generatedAt } }: { report: Report }): VNode {
  const bearing = new Set(asked?.flatMap((answer) => answer.findings));
  const sorted = findings.toSorted((a, b) => +bearing.has(b.id) - +bearing.has(a.id));
  const gaps = notChecked.filter(({ check }) => check !== REST_OF_SWEEP);
  return (
    <>
      <FindingCards findings={sorted} now={generatedAt} openAtFirst={asked ? 1 : 0} />
      {gaps.length > 0 && <GapList gaps={gaps} />}
    </>
  );
}

interface SweepSectionProps {
  sweep: Sweep;
  /** The report of continuous probing. */
  live: Report;
  ended: EndedFinding[];
  onDismiss(): void;
}

export function SweepSection({ sweep, live, ended, onDismiss }: SweepSectionProps): VNode | null {
  if (sweep.kind === 'idle') return null;
  const overtaken = sweep.kind === 'done' ? whyOvertaken(sweep.report, live, ended) : undefined;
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
          {sweep.kind === 'done' && <SweepResult report={sweep.report} open={live.findings} overtaken={overtaken} />}
          {sweep.kind === 'failed' && (
            <p>
              <Marked look="unknown" text={`No result: ${sweep.reason}`} />
            </p>
          )}
        </div>
      </div>
      {sweep.kind === 'done' && !overtaken && <Details key={sweep.id} report={sweep.report} />}
    </Section>
  );
}
