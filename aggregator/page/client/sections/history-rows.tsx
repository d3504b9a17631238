// The rows of the timeline other than ended findings.
import type { VNode } from 'preact';
import type { Blip, Change } from '../../../../core/cluster/happenings.ts';
import type { Finding } from '../../../../core/report/finding.ts';
import { addressOf } from '../parts/address.ts';
import { Chips } from '../parts/chips.tsx';
import { Fold } from '../parts/fold.tsx';
import { Badge } from '../parts/marks.tsx';
import { Time } from '../parts/time.tsx';

export function OpenRow({ finding }: { finding: Finding }): VNode {
  const { id, code, severity, summary, since } = finding;
  return (
    <Fold subject={`open ${id} ${since}`} class="row">
      <summary>
        <span class="line">
          <Badge severity={severity} />
          <code class="code">{code}</code>
          <span class="when">
            <Time iso={since} /> (still open)
          </span>
        </span>
      </summary>
      <div class="happening">
        <p>
          {summary} <a href={addressOf(finding)}>See its evidence and fix.</a>
        </p>
      </div>
    </Fold>
  );
}

export function BlipRow({ blip }: { blip: Blip }): VNode {
  const { since, until, summary, nodes, paths, examples, cause } = blip;
  return (
    <Fold subject={`blip ${since}`} class="row">
      <summary>
        <span class="line">
          <span class="badge">blip</span>
          <span>{summary}</span>
          <span class="when">
            <Time iso={since} /> to <Time iso={until} />
          </span>
        </span>
      </summary>
      <div class="happening">
        <p class="quiet">This was too short to become a finding, and alerted nobody.</p>
        {cause && (
          <p>
            Likely cause: <code>{cause.code}</code>. {cause.summary}
          </p>
        )}
        <p>
          Nodes: <Chips names={nodes} />
        </p>
        <p>{`Failed: ${paths.map(({ check, failed, tried }) => `${check} ${failed} of ${tried}`).join(', ')}`}</p>
        <p>{`Such as: ${examples.join('; ')}`}</p>
      </div>
    </Fold>
  );
}

export function ChangeRow({ change }: { change: Change }): VNode {
  const { at, name, summary, nodes, diff, notBefore } = change;
  return (
    <Fold subject={`change ${at} ${summary}`} class="row">
      <summary>
        <span class="line">
          <span class="badge">change</span>
          <span>{summary}</span>
          <span class="when">
            <Time iso={at} />
          </span>
        </span>
      </summary>
      <div class="happening">
        {notBefore && (
          <p>
            It was noticed then, and may be as old as <Time iso={notBefore} />.
          </p>
        )}
        {diff ? <pre>{diff}</pre> : <Chips names={nodes ?? [name]} />}
      </div>
    </Fold>
  );
}
