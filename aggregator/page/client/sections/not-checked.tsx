import type { VNode } from 'preact';
import type { Report } from '../../../../core/report/report.ts';
import { Chips } from '../parts/chips.tsx';
import { Mark } from '../parts/marks.tsx';
import { Section } from '../parts/section.tsx';

const MAX_GAPS = 30;

interface GapsProps {
  gaps: Report['notChecked'];
}

export function GapList({ gaps }: GapsProps): VNode {
  const more = gaps.length - MAX_GAPS;
  return (
    <ul class="card gaps">
      {gaps.slice(0, MAX_GAPS).map(({ check, reason, nodes, names }) => (
        <li>
          <Mark look="unknown" />
          <span>
            <strong>{`${check}: `}</strong>
            {`${reason} `}
            <Chips names={[...nodes, ...names]} />
          </span>
        </li>
      ))}
      {more > 0 && <li>{`and ${more} more, in api/v1/report`}</li>}
    </ul>
  );
}

export function NotCheckedSection({ gaps }: GapsProps): VNode | null {
  if (gaps.length === 0) return null;
  return (
    <Section id="not-checked" title="Not checked">
      <GapList gaps={gaps} />
    </Section>
  );
}
