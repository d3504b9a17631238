import { z } from 'zod';
import { checkedList } from '../../core/basics/checked-list.ts';
import type { Timeline } from '../../core/cluster/happenings.ts';
import { BLIPS, CHANGES } from '../../core/history/shapes.ts';
import type { History } from '../../core/report/timeline.ts';
import { checkShape, FINDING } from './report-shape.ts';

export type WholeHistory = History & Timeline;

const HISTORY = z.object({
  findings: checkedList(FINDING.extend({ until: z.iso.datetime().optional() })),
  blips: BLIPS.optional(),
  changes: CHANGES.optional(),
  replayable: checkedList(z.object({ id: z.string(), since: z.string() })).optional(),
});

/** The first release has only findings. */
export function asHistory(value: unknown, what = "The aggregator's history"): WholeHistory {
  checkShape(HISTORY, value, what);
  const { findings, blips = [], changes = [], replayable = [] } = value as WholeHistory;
  return { findings, blips, changes, replayable };
}
