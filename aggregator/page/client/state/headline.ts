// The headline, which never shows an old or paused report as the present.

import { outOfTimeNote } from '../../../../core/loop/out-of-time.ts';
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
  /** What a tenant finding is, where there is one. */
  tenants?: string;
  /** What is below is not the present. */
  outdated?: boolean;
}

export const TENANT_MEANING =
  "A tenant finding is about one team's ingress host, Service or pod. It is for that team to fix, and does not count against the cluster's health.";

const CLUSTER_BESIDE_ANSWER: Record<Report['status'], string> = {
  healthy: 'No cluster-wide fault was found.',
  degraded: 'The cluster is degraded.',
  unknown: 'The state of the cluster is not known.',
};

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
  const tenants = serious.length > cluster.length ? TENANT_MEANING : undefined;
  if (status === 'healthy') return { look: 'ok', title: 'The cluster is healthy', detail, tenants, basis: checked };
  if (status === 'unknown')
    return { look: 'unknown', title: 'Cannot tell yet', detail, tenants, basis: doubts?.join(' ') };
  const look = cluster.some(({ severity }) => severity === 'critical') ? 'failing' : 'suspect';
  return { look, title: 'The cluster is degraded', detail, tenants };
}

/** A sweep for a name answers for that name first, and only then tells of the cluster. */
export function headlineOfSweep(report: Report): Headline {
  const { status, asked, doubts, notChecked } = report;
  const unfinished = outOfTimeNote(notChecked);
  const cluster = headlineOfReport({ ...report, doubts: doubts?.filter((doubt) => doubt !== unfinished?.reason) });
  const detail = `${cluster.detail}.`;
  if (unfinished && status === 'unknown' && !asked)
    return { ...cluster, title: 'The sweep ran out of time', detail: undefined };
  if (!asked) return { ...cluster, detail };
  return {
    ...cluster,
    look: ({ healthy: 'ok', degraded: 'failing', unknown: 'unknown' } as const)[verdictOf(report)],
    title: askedHeadline(status, asked),
    detail: CLUSTER_BESIDE_ANSWER[status],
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
