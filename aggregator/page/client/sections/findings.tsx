import type { VNode } from 'preact';
import type { Report } from '../../../../core/report/report.ts';
import { Empty, ShownOf } from '../parts/list-notes.tsx';
import { type Searchable, SearchBox } from '../parts/search-box.tsx';
import { Section } from '../parts/section.tsx';
import { isPaused } from '../state/live.ts';
import type { Addressed } from '../state/use-address.ts';
import { FindingCards, MAX_CARDS } from './finding-cards.tsx';

const OPEN_AT_FIRST = 3;
const SEARCHABLE_FROM = 8;

function whyNone(report: Report): string {
  if (isPaused(report)) return 'No findings, but nothing is being probed.';
  return report.status === 'healthy'
    ? 'No open findings.'
    : 'No findings so far, but too little is known to call the cluster healthy. See what is not checked.';
}

interface FindingsProps extends Searchable {
  report: Report;
  addressed: Addressed;
}

export function FindingsSection({ report, addressed, search, onSearch }: FindingsProps): VNode {
  const wanted = search.trim().toLowerCase();
  const matching = report.findings.filter(({ code, namespace = '', nodes, names }) =>
    [code, namespace, ...nodes, ...names].some((text) => text.includes(wanted)),
  );
  const searchBox = (search !== '' || report.findings.length >= SEARCHABLE_FROM) && (
    <SearchBox name="findings" label="Search findings" search={search} onSearch={onSearch} />
  );
  return (
    <Section id="findings" title="Findings" aside={searchBox}>
      {addressed.missing && (
        <p id="missing" class="card padded" role="status">
          {`The link leads to ${addressed.missing}, which is not open and not in the history. The history keeps only the latest findings above info.`}
        </p>
      )}
      <FindingCards
        addressed={addressed.anchor}
        findings={matching}
        now={report.generatedAt}
        openAtFirst={OPEN_AT_FIRST}
      />
      {matching.length === 0 && <Empty>{wanted ? 'No finding matches.' : whyNone(report)}</Empty>}
      <ShownOf shown={MAX_CARDS} matching={matching.length} noun="finding" />
    </Section>
  );
}
