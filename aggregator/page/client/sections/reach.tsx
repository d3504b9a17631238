import type { VNode } from 'preact';
import { HOP_TITLES } from '../../../../core/reach/model/hop-titles.ts';
import type { Hop, Reach } from '../../../../core/reach/model/result.ts';
import type { Look } from '../parts/look.ts';
import { Marked } from '../parts/marks.tsx';
import { Section } from '../parts/section.tsx';
import { useReach } from '../state/use-reach.ts';
import { FindingCards } from './finding-cards.tsx';
import { GapList } from './not-checked.tsx';
import { ReachForm } from './reach-form.tsx';

const VERDICTS: Record<Reach['status'], Look> = { healthy: 'ok', degraded: 'failing', unknown: 'unknown' };
const STATES: Record<Hop['state'], [look: Look, label: string]> = {
  ok: ['ok', 'works'],
  broken: ['failing', 'broken'],
  unknown: ['suspect', 'unsure'],
  'not-checked': ['unknown', 'not checked'],
};

function HopRow({ hop, isFirstBroken }: { hop: Hop; isFirstBroken: boolean }): VNode {
  const { name, state, summary, details = [], basis, from } = hop;
  const [look, label] = STATES[state];
  return (
    <li class={isFirstBroken ? 'first-broken' : undefined}>
      <Marked look={look} label={label} text={HOP_TITLES[name]} />
      <div>
        <p>
          {isFirstBroken && <strong>It breaks here: </strong>}
          {summary}
        </p>
        {[...details, ...(basis ? [`${basis}${from ? ` from ${from}` : ''}`] : [])].map((line) => (
          <p class="quiet">{line}</p>
        ))}
      </div>
    </li>
  );
}

function Path({ reach }: { reach: Reach }): VNode {
  const { hops, findings, notes, notChecked, generatedAt } = reach;
  const firstBroken = hops.find(({ state }) => state === 'broken');
  return (
    <div key={generatedAt}>
      <ol class="card hops">
        {hops.map((hop) => (
          <HopRow key={hop.name} hop={hop} isFirstBroken={hop === firstBroken} />
        ))}
      </ol>
      <FindingCards findings={findings} now={generatedAt} openAtFirst={1} />
      {notes.map((note) => (
        <p class="quiet">{note}</p>
      ))}
      {notChecked.length > 0 && (
        <>
          <h3>Not checked on this path</h3>
          <GapList gaps={notChecked} />
        </>
      )}
    </div>
  );
}

export function ReachSection({ available }: { available: boolean }): VNode {
  const { reaching, start } = useReach();
  return (
    <Section id="reach" title="Reach">
      <div class="card padded">
        <ReachForm available={available && reaching.kind !== 'running'} onStart={start} />
        <div id="reach-result" role="status">
          {reaching.kind === 'running' && <p>Trying each hop</p>}
          {reaching.kind === 'failed' && <Marked look="unknown" text={`No result: ${reaching.reason}`} />}
          {reaching.kind === 'done' && <Marked look={VERDICTS[reaching.reach.status]} text={reaching.reach.summary} />}
        </div>
      </div>
      {reaching.kind === 'done' && <Path reach={reaching.reach} />}
    </Section>
  );
}
