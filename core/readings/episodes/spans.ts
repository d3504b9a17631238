/** From the start of the first failed run to the start of the last. */
export interface Span {
  from: number;
  to: number;
}

/** The first and the last failed run both lie about half of this inside a failure. */
export const RUN_GAP_ROUNDS = 0.2;

export const overlaps = (a: Span, b: Span, slackMs = 0): boolean =>
  a.from <= b.to + slackMs && a.to >= b.from - slackMs;

/** Joins the spans that lie less than `gapMs` apart, and adds up their failures. The oldest comes first. */
export function joinSpans(spans: (Span & { failures?: number })[], gapMs: number): (Span & { failures: number })[] {
  const joined: (Span & { failures: number })[] = [];
  for (const { from, to, failures = 0 } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from - last.to < gapMs)
      Object.assign(last, { to: Math.max(last.to, to), failures: last.failures + failures });
    else joined.push({ from, to, failures });
  }
  return joined;
}
