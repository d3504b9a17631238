// Every query aggregates, so that a new aggregator pod, with its new target labels, continues the same lines.

const WORST = 10;

/**
 * The worst nodes over the whole time range. A plain topk picks anew at each step, which at thousands of nodes
 * draws hundreds of lines.
 */
export function worstNodes(pick: 'topk' | 'bottomk', metric: string, check: string): string {
  const series = `${metric}{check="${check}", node=~"$node"}`;
  const worst = pick === 'topk' ? 'max' : 'min';
  const ranked = `${pick}(${WORST}, ${worst} by (node) (avg_over_time(${series}[$__range] @ end())))`;
  return `${worst} by (node) (${series}) and on (node) ${ranked}`;
}

/** Critical first. The value is only the rank. */
export function bySeverity(labels: string[], metric: string, matchers: string): string {
  const ranks = ['critical', 'warning', 'info'].map(
    (severity, rank) => `group by (${labels.join(', ')}) (${metric}{severity="${severity}", ${matchers}}) * ${rank}`,
  );
  return `sort(${ranks.join(' or ')})`;
}

export function failures(checks: string): string {
  return `sum by (check, result) (rate(whydns_probes_total{check=~"${checks}", result!="ok"}[$__rate_interval]))`;
}

export function slowest(checks: string): string {
  const buckets = `whydns_probe_duration_seconds_bucket{check=~"${checks}"}`;
  return `histogram_quantile(0.99, sum by (check, le) (rate(${buckets}[$__rate_interval])))`;
}
