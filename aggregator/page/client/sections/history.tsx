import type { VNode } from 'preact';
import type { EndedFinding } from '../../../../core/report/stored-state.ts';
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

// One finding can end many times, so its id is not enough.
const keyOf = ({ id, since, until }: EndedFinding): string => `${id} ${since} ${until}`;

function EndedRow({ finding }: { finding: EndedFinding }): VNode {
  const { code, severity, nodes, names, summary, since, until } = finding;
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
        <FindingLink finding={finding} />
      </FindingBody>
    </Fold>
  );
}

export function HistorySection({ history }: { history: EndedFinding[] }): VNode {
  return (
    <Section id="history" title="Recently ended">
      {history.length > 0 ? (
        <div class="card">
          {history.map((finding) => (
            <EndedRow key={keyOf(finding)} finding={finding} />
          ))}
        </div>
      ) : (
        <Empty>No finding has ended yet.</Empty>
      )}
    </Section>
  );
}
