import type { VNode } from 'preact';

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
});

export function Time({ iso }: { iso: string }): VNode {
  return (
    <time dateTime={iso} title={iso}>
      {Number.isNaN(Date.parse(iso)) ? iso : CLOCK.format(new Date(iso))}
    </time>
  );
}
