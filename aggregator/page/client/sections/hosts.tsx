import type { VNode } from 'preact';
import { endWords } from '../../../../core/ingress/certificate-dates.ts';
import type { HostsView, HostView } from '../../hosts.ts';
import type { Step } from '../../step.ts';
import { Fold } from '../parts/fold.tsx';
import { between, span, total } from '../parts/format.ts';
import { Empty, ShownOf } from '../parts/list-notes.tsx';
import { WORDS } from '../parts/look.ts';
import { Legend, Mark, Marked } from '../parts/marks.tsx';
import { type Searchable, SearchBox } from '../parts/search-box.tsx';
import { Section } from '../parts/section.tsx';

const HOST_WORDS = { ...WORDS, suspect: 'being confirmed' };

function StepBox({ step: { name, health, lines } }: { step: Step }): VNode {
  return (
    <li class={health}>
      <span class="line">
        <Mark look={health} />
        <strong>{name}</strong>
        {health !== 'ok' && <span class="quiet">{HOST_WORDS[health]}</span>}
      </span>
      {lines.map((line) => (
        <p>{line}</p>
      ))}
    </li>
  );
}

function HostRow({ host, now, openAtFirst }: { host: HostView; now: string; openAtFirst: boolean }): VNode {
  const { name, namespace, health, checkedAt, problem, note, certificateExpiresAt, steps } = host;
  return (
    <Fold subject={name} class="row host" openAtFirst={openAtFirst}>
      <summary>
        <span class="line">
          <Mark look={health} label={HOST_WORDS[health]} />
          <strong>{name}</strong>
          <span class="quiet">{namespace}</span>
          {certificateExpiresAt && (
            <span class="quiet expiry">{`certificate ${endWords(Date.parse(certificateExpiresAt), Date.parse(now))}`}</span>
          )}
          <span class="links">
            {steps.map((step) => (
              <Marked key={step.name} look={step.health} label={HOST_WORDS[step.health]} text={step.name} />
            ))}
          </span>
        </span>
      </summary>
      <div class="body">
        <ol class="chain">
          {steps.map((step) => (
            <StepBox key={step.name} step={step} />
          ))}
        </ol>
        {problem && (
          <>
            <p>
              <code class="code">{problem.code}</code>
              {` ${problem.summary}`}
            </p>
            <p>
              <strong>Fix: </strong>
              {problem.fix}
            </p>
          </>
        )}
        {note && <p class="why">{note}</p>}
        <p class="quiet">{checkedAt ? `Probed ${span(between(checkedAt, now))} ago.` : 'It has not been probed.'}</p>
      </div>
    </Fold>
  );
}

export function HostsSection({ view, now, search, onSearch }: { view: HostsView; now: string } & Searchable): VNode {
  const { tally, matching, hosts } = view;
  if (total(tally) === 0)
    return (
      <Section id="hosts" title="Ingress hosts">
        <Empty>No Ingress, route or Certificate with a host is known.</Empty>
      </Section>
    );
  const aside = (
    <>
      <Legend tally={tally} words={HOST_WORDS} />
      <SearchBox name="hosts" label="Search hosts or namespaces" search={search} onSearch={onSearch} />
    </>
  );
  return (
    <Section id="hosts" title="Ingress hosts" aside={aside}>
      {hosts.length > 0 ? (
        <div class="card">
          {hosts.map((host, index) => (
            <HostRow key={host.name} host={host} now={now} openAtFirst={index === 0 && host.health === 'failing'} />
          ))}
        </div>
      ) : (
        <Empty>No host matches. To check a name that is in no object, sweep it.</Empty>
      )}
      <ShownOf shown={hosts.length} matching={matching} noun="host" />
    </Section>
  );
}
