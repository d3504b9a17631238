import type { VNode } from 'preact';
import { command } from '../../../../core/basics/shell.ts';
import type { Replayable, Timeline } from '../../../../core/cluster/happenings.ts';
import type { Finding } from '../../../../core/report/finding.ts';
import type { EndedFinding } from '../../../../core/report/stored-state.ts';
import { eventsOf, type HistoryEvent } from '../../../../core/report/timeline.ts';
import { anchorOf } from '../parts/address.ts';
import { Chips } from '../parts/chips.tsx';
import { FindingLink } from '../parts/finding-link.tsx';
import { Fold } from '../parts/fold.tsx';
import { between, span } from '../parts/format.ts';
import { Empty } from '../parts/list-notes.tsx';
import { Badge } from '../parts/marks.tsx';
import { Section } from '../parts/section.tsx';
import { Time } from '../parts/time.tsx';
import { FindingBody } from './finding-body.tsx';
import { BlipRow, ChangeRow, OpenRow } from './history-rows.tsx';

// One finding can end many times, so its id is not enough.
const keyOf = ({ id, since, until }: EndedFinding): string => `${id} ${since} ${until}`;

function EndedRow({ finding, replayable }: { finding: EndedFinding; replayable: Replayable[] }): VNode {
  const { id, code, severity, nodes, names, summary, since, until } = finding;
  const isKept = replayable.some((each) => each.id === id && each.since === since);
  return (
    <Fold subject={keyOf(finding)} anchor={anchorOf(finding)} class="row">
      <summary>
        <span class="line">
          <Badge severity={severity} />
          <code class="code">{code}</code>
          <span>
            <Chips names={[...nodes, ...names]} />
          </span>
          <span class="when">
            <Time iso={since} /> to <Time iso={until} />
            {` (${span(between(since, until))})`}
          </span>
        </span>
      </summary>
      <FindingBody finding={finding}>
        <p>{summary}</p>
        {isKept && (
          <p>
            To replay it, save its evidence: <code>{command`whydns bundle --finding ${`${id}@${since}`}`}</code>
          </p>
        )}
        <FindingLink finding={finding} />
      </FindingBody>
    </Fold>
  );
}

function rowOf(event: HistoryEvent, replayable: Replayable[]): VNode {
  if ('blip' in event) return <BlipRow key={`blip ${event.at}`} blip={event.blip} />;
  if ('change' in event) return <ChangeRow key={`${event.at} ${event.change.summary}`} change={event.change} />;
  const { until, ...finding } = event.finding;
  if (until === undefined) return <OpenRow key={`open ${finding.id}`} finding={finding} />;
  const ended = { ...finding, until };
  return <EndedRow key={keyOf(ended)} finding={ended} replayable={replayable} />;
}

interface HistoryProps {
  history: EndedFinding[];
  open: Finding[];
  timeline: Timeline;
}

export function HistorySection({ history, open, timeline }: HistoryProps): VNode {
  // Tenants' open findings can be thousands, and have their own section.
  const faults = open.filter(({ scope, severity }) => scope === 'cluster' && severity !== 'info');
  const events = eventsOf({ ...timeline, findings: [...faults, ...history] }).reverse();
  return (
    <Section id="history" title="History">
      {events.length > 0 && <div class="card">{events.map((event) => rowOf(event, timeline.replayable))}</div>}
      {history.length === 0 && <Empty>No finding has ended yet.</Empty>}
    </Section>
  );
}
