// A fault shrinks as it is mended, and the history should tell how far it went.
import type { OpenFinding } from '../findings/tracker.ts';

const RANKS = { info: 0, warning: 1, critical: 2 };

const breadth = ({ nodes = [], names = [] }: OpenFinding): number => nodes.length + names.length;

/** A tie between nodes is doubt and not breadth, so any firm blame goes before it. Among equals, the later is kept. */
export function wider(earlier: OpenFinding | undefined, later: OpenFinding): OpenFinding {
  if (earlier?.since !== later.since) return later;
  const lead =
    Number(!earlier.tied) - Number(!later.tied) ||
    breadth(earlier) - breadth(later) ||
    RANKS[earlier.severity] - RANKS[later.severity];
  return lead > 0 ? earlier : later;
}
