import { Fragment, type VNode } from 'preact';
import { outOfTimeNote } from '../../../../core/loop/out-of-time.ts';
import { type Answer, resolvedLine } from '../../../../core/report/answer.ts';
import type { Finding, Report } from '../../../../core/report/report.ts';
import { addressOf } from '../parts/address.ts';
import { count } from '../parts/format.ts';
import { Marked } from '../parts/marks.tsx';
import { Time } from '../parts/time.tsx';
import { headlineOfSweep } from '../state/headline.ts';

const MAX_LINKS = 12;

function AnswerLine({ answer }: { answer: Answer }): VNode {
  return <p class="answer">{[answer.summary, resolvedLine(answer), answer.advice].filter(Boolean).join(' ')}</p>;
}

function OpenNow({ findings }: { findings: Finding[] }): VNode {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  return (
    <p id="open-now">
      {serious.length > 0 ? 'Open now: ' : 'Continuous probing has no finding open above info.'}
      {serious.slice(0, MAX_LINKS).map((finding) => (
        <Fragment key={finding.id}>
          <a href={addressOf(finding)}>{finding.code}</a>{' '}
        </Fragment>
      ))}
    </p>
  );
}

interface SweepResultProps {
  report: Report;
  /** The findings of continuous probing. */
  open: Finding[];
  /** What has outdated the sweep. */
  overtaken?: string;
}

export function SweepResult({ report, open, overtaken }: SweepResultProps): VNode {
  const { look, title, detail, basis, tenants } = headlineOfSweep(report);
  const probes = Object.values(report.coverage).reduce((sum, { checked }) => sum + checked, 0);
  const unfinished = outOfTimeNote(report.notChecked);
  const heading = (
    <p class="line">
      <strong>
        <Marked look={overtaken ? 'none' : look} text={overtaken ? 'This sweep is out of date' : title} />
      </strong>
      <span class="when">
        {`${count(probes, 'probe')}, at `}
        <Time iso={report.generatedAt} />
      </span>
    </p>
  );
  if (overtaken)
    return (
      <>
        {heading}
        <p>{`${overtaken} Sweep again to check.`}</p>
      </>
    );
  return (
    <>
      {heading}
      {report.asked?.map((answer) => (
        <AnswerLine key={answer.name} answer={answer} />
      ))}
      {unfinished && (
        <div class="note">
          <p>{unfinished.reason}</p>
          <OpenNow findings={open} />
        </div>
      )}
      <p class="quiet">{[detail, basis, tenants].filter(Boolean).join(' ')}</p>
    </>
  );
}
