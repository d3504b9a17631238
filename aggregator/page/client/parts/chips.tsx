import { Fragment, type VNode } from 'preact';
import { number } from './format.ts';

const MAX_CHIPS = 12;

export function Chips({ names }: { names: string[] }): VNode {
  const all = [...new Set(names)];
  const more = all.length - MAX_CHIPS;
  return (
    <>
      {all.slice(0, MAX_CHIPS).map((name) => (
        <Fragment key={name}>
          <code class="chip">{name}</code>{' '}
        </Fragment>
      ))}
      {more > 0 && `and ${number(more)} more`}
    </>
  );
}
