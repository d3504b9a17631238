// The headline, which never shows an old or paused report as the present.
import { askedHeadline, verdictOf } from '../../../../core/report/answer.ts';
import type { Report } from '../../../../core/report/report.ts';
import { count, span } from '../parts/format.ts';
import type { Look } from '../parts/look.ts';
import { isPaused, isStale, type Live } from './live.ts';

export interface Headline {
  look: Look;
  title: string;
  detail?: string;
  /** What was checked, or why the status is unknown. */
  basis?: string;
  /** What is below is not the present. */
  outdated?: boolean;
}

export function headlineOfReport({ status, findings, checked, doubts }: Report): Headline {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  const cluster = serious.filter(({ scope }) => scope === 'cluster');
  const muted = findings.filter((finding) => finding.muted).length;
  const counts = [
    cluster.length > 0 && count(cluster.length, 'cluster finding'),
    serious.length > cluster.length && count(serious.length - cluster.length, 'tenant finding'),
    muted > 0 && count(muted, 'muted finding'),
  ];
  const detail = counts.filter(Boolean).join(', ') || 'No finding above info';
  if (status === 'healthy') return { look: 'ok', title: 'The cluster is healthy', detail, basis: checked };
  if (status === 'unknown') return { look: 'unknown', title: 'Cannot tell yet', detail, basis: doubts?.join(' ') };
  const look = cluster.some(({ severity }) => severity === 'critical') ? 'failing' : 'suspect';
  return { look, title: 'The cluster is degraded', detail };
}

/** A sweep for a name answers for that name first. */
export function headlineOfSweep(report: Report): Headline {
  const { status, asked } = report;
  const cluster = headlineOfReport(report);
  if (!asked) return cluster;
  return {
    look: ({ healthy: 'ok', degraded: 'failing', unknown: 'unknown' } as const)[verdictOf(report)],
    title: askedHeadline(status, asked),
    detail: cluster.detail,
    basis: [...asked.flatMap(({ summary, advice }) => [summary, advice]), cluster.basis].filter(Boolean).join(' '),
  };
}

export function headlineOf(live: Live): Headline {
  const { link, data, ageMs } = live;
  const outdated = (title: string, detail: string): Headline => ({ look: 'unknown', title, detail, outdated: true });
  const age = data ? ` What is below is ${span(ageMs)} old.` : '';
  if (link.kind === 'locked') return { look: 'unknown', title: 'The API token is needed' };
  if (link.kind === 'lost') return outdated('Cut off from the aggregator', `${link.reason} Trying again.${age}`);
  if (!data) return { look: 'unknown', title: 'Connecting' };
  if (isStale(live)) return outdated('This report is stale', `No newer one has come from the aggregator.${age}`);
  if (isPaused(data.report))
    return outdated(
      'Probing is paused',
      "Findings stand as they were. Set paused: false in whydns's config to resume.",
    );
  return headlineOfReport(data.report);
}
