import type { VNode } from 'preact';
import { networkLine } from '../../../../core/report/network-line.ts';
import type { Report } from '../../../../core/report/report.ts';
import { count, number } from '../parts/format.ts';
import { Mark } from '../parts/marks.tsx';
import { Time } from '../parts/time.tsx';
import type { Headline } from '../state/headline.ts';

function Facts({ report: { agents, notChecked, generatedAt } }: { report: Report }): VNode {
  return (
    <>
      {`${number(agents.reporting)} of ${count(agents.expected, 'agent')} reporting`}
      {notChecked.length > 0 && (
        <>
          {' · '}
          <a href="#not-checked">{`${notChecked.length} not checked`}</a>
        </>
      )}
      {' · as of '}
      <Time iso={generatedAt} />
    </>
  );
}

export function Status({ headline, report }: { headline: Headline; report?: Report }): VNode {
  return (
    <div class="status">
      <Mark look={headline.look} />
      <div>
        <h1 aria-live="polite">{headline.title}</h1>
        <p>{headline.detail}</p>
        {headline.tenants && <p class="quiet">{headline.tenants}</p>}
        {headline.basis && (
          <p id="basis" class="quiet">
            {headline.basis}
          </p>
        )}
        <p class="quiet">{report && <Facts report={report} />}</p>
        {report?.network && <p class="quiet">{networkLine(report.network)}</p>}
      </div>
    </div>
  );
}
