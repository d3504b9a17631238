import type { VNode } from 'preact';
import type { Finding } from '../../../../core/report/report.ts';
import { anchorOf } from '../parts/address.ts';
import { Chips } from '../parts/chips.tsx';
import { FindingLink } from '../parts/finding-link.tsx';
import { Fold } from '../parts/fold.tsx';
import { between, span } from '../parts/format.ts';
import { LOOK_OF } from '../parts/look.ts';
import { Badge } from '../parts/marks.tsx';
import { Time } from '../parts/time.tsx';
import { TENANT_MEANING } from '../state/headline.ts';
import { FindingBody } from './finding-body.tsx';

export const MAX_CARDS = 30;
const UNCONFIRMED_AFTER_MS = 30_000;

interface FindingCardProps {
  finding: Finding;
  now: string;
  openAtFirst: boolean;
  hasAddress: boolean;
}

function FindingCard({ finding, now, openAtFirst, hasAddress }: FindingCardProps): VNode {
  const { id, code, severity, muted, scope, namespace, nodes, names, summary, since, confirmedAt } = finding;
  const unconfirmedMs = between(confirmedAt, now);
  const unconfirmed = unconfirmedMs > UNCONFIRMED_AFTER_MS;
  const blamed = [...nodes, ...names];
  return (
    <Fold
      subject={id}
      anchor={hasAddress ? anchorOf(finding) : undefined}
      class={`card finding ${LOOK_OF[severity]}`}
      openAtFirst={openAtFirst}
    >
      <summary>
        <span class="line">
          <Badge severity={severity} />
          <code class="code">{code}</code>
          {scope === 'tenant' && (
            <span class="tag" title={TENANT_MEANING}>
              {namespace ? `tenant: namespace ${namespace}` : 'tenant'}
            </span>
          )}
          {muted && <span class="tag">{`muted, else ${muted.severity}`}</span>}
          {unconfirmed && <span class="tag">unconfirmed</span>}
          <span class="when">
            since <Time iso={since} />
            {` (${span(between(since, now))})`}
          </span>
        </span>
        <span class="statement">{summary}</span>
        {blamed.length > 0 && (
          <span class="quiet">
            Blames <Chips names={blamed} />
          </span>
        )}
      </summary>
      <FindingBody finding={finding}>
        {muted && (
          <p class="note">
            Muted
            {muted.until && (
              <>
                {' until '}
                <Time iso={muted.until} />
              </>
            )}
            {`: ${muted.reason}`}
          </p>
        )}
        {unconfirmed && (
          <p class="note">{`Last confirmed ${span(unconfirmedMs)} ago. It stays open until a probe succeeds again.`}</p>
        )}
        {hasAddress && <FindingLink finding={finding} />}
      </FindingBody>
    </Fold>
  );
}

interface FindingCardsProps {
  findings: Finding[];
  now: string;
  /** How many of the first cards start open, if they are above info. */
  openAtFirst: number;
  /** Gives the cards addresses, and keeps a card for the finding at this anchor. A sweep's findings are not stored, so they have none. */
  addressed?: string;
}

export function FindingCards({ findings, now, openAtFirst, addressed }: FindingCardsProps): VNode {
  const shown = findings.filter((finding, index) => index < MAX_CARDS || anchorOf(finding) === addressed);
  return (
    <>
      {shown.map((finding, index) => (
        <FindingCard
          key={finding.id}
          finding={finding}
          now={now}
          hasAddress={addressed !== undefined}
          openAtFirst={index < openAtFirst && finding.severity !== 'info'}
        />
      ))}
    </>
  );
}
