// Gauges are rebuilt from current state at each scrape, so nothing is left of a node that has gone.
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { type HostInfo, hostsByName } from '../../core/cluster/host-info.ts';
import type { Network } from '../../core/cluster/inventory.ts';
import type { Sample } from '../../core/evidence/series.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Probe } from '../../core/probes/probe.ts';
import type { Finding, Summary } from '../../core/report/report.ts';
import { NETWORKS } from '../../core/topology/topology.ts';
import { VERSION } from '../../proto/version.ts';
import type { DeliveryCounts } from '../notify/outbox.ts';
import { inSlices } from '../scheduling/slices.ts';
import { certificateEnds, MAX_CERTIFICATES } from './certificate-ends.ts';
import { registerDeliveryMetrics } from './delivery-metrics.ts';
import { tallyHosts } from './host-tally.ts';
import { renderNodeMetrics } from './node-metrics.ts';
import { registerRunMetrics } from './run-metrics.ts';

export const MAX_FINDING_SERIES = 1000;
// So that one wide finding cannot crowd out the rest.
const MAX_SERIES_PER_FINDING = 100;
// Twice the usual, since on a busy aggregator each pause makes the scraper wait for all other work.
const SLICE_MS = 40;

export interface Metrics {
  contentType: string;
  deliveries: DeliveryCounts;
  observe(probe: Probe, sample: Sample): void;
  countDropped(network: Network, results: number): void;
  scrape(assessment: Assessment, report: Summary): Promise<Buffer>;
}

/** Alerts are routed by namespace, so each host of a finding that several teams share is labelled with its own. */
function findingLabels(
  { code, severity, scope, namespace = '', nodes, names }: Finding,
  hosts: HostInfo[],
): Record<string, string>[] {
  const common = { code, severity, scope, namespace };
  if (scope === 'tenant' && namespace === '' && names.length > 1)
    return names.map((name) => ({
      ...common,
      node: '',
      name,
      namespace: hostsByName(hosts).get(name)?.namespace ?? '',
    }));
  if (nodes.length === 0 && names.length > 0) return names.map((name) => ({ ...common, node: '', name }));
  const name = names.length === 1 ? (names[0] ?? '') : '';
  return (nodes.length > 0 ? nodes : ['']).map((node) => ({ ...common, node, name }));
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  const gauges: Gauge[] = [];
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge => {
    const made = new Gauge({ name: `whydns_${name}`, help, labelNames, registers: [registry] });
    gauges.push(made);
    return made;
  };

  const finding = gauge(
    'finding',
    '1 while a finding is open.',
    'code',
    'severity',
    'scope',
    'node',
    'namespace',
    'name',
  );
  const findings = gauge('findings', 'Open findings, with no cap.', 'code', 'severity', 'scope');
  const omitted = gauge('finding_series_omitted', 'Series of whydns_finding that were left out by its cap.');
  const status = gauge('status', '1 for the present status of the cluster.', 'status');
  const expected = gauge('agents_expected', 'Agents that should report.');
  const reporting = gauge('agents_reporting', 'Agents that report.');
  const replicas = gauge('dns_replicas', 'Ready replicas of cluster DNS.');
  const ofReplica = ['replica', 'node'];
  const queries = gauge('dns_replica_queries_per_second', "A DNS replica's load, by its own metrics.", ...ofReplica);
  const errors = gauge('dns_replica_errors_per_second', 'Its SERVFAIL, REFUSED and rejected queries.', ...ofReplica);
  const balance = gauge('dns_replica_load_ratio', "Its share of all replicas' queries.", ...ofReplica);
  const hosts = gauge('hosts', 'Ingress hosts, by the first broken link in their last probe.', 'state');
  const challenges = gauge('acme_challenges', 'Hosts with a live HTTP-01 challenge.', 'state');
  const acmeHosts = gauge('acme_hosts', 'Hosts that ask for an ACME certificate.', 'certificate');
  const ofHost = ['namespace', 'name'];
  const expiry = gauge('certificate_expiry_timestamp_seconds', "When a host's certificate ends.", ...ofHost);
  const lifetime = gauge('certificate_lifetime_seconds', 'From its start to its end.', ...ofHost);
  const renewal = gauge('certificate_renewal_timestamp_seconds', 'When cert-manager is to renew it.', ...ofHost);
  const unlisted = gauge('certificate_hosts_omitted', 'Hosts whose certificate was left out by the cap.');
  const covered = gauge('coverage_ratio', 'Share of planned probes that have a result.', 'area');
  const oldest = gauge('coverage_oldest_seconds', 'Age of the oldest of those results.', 'area');
  const stale = gauge('inventory_stale_seconds', 'For how long the Kubernetes API has been out of reach.');
  const paused = gauge('paused', '1 while the config pauses all probing.');
  const rejected = gauge('config_rejected', '1 while the latest config is not the one in force.');
  const build = gauge('build_info', 'Always 1.', 'version');
  const dropped = new Counter({
    name: 'whydns_results_dropped_total',
    help: 'Results that agents dropped because they could not send them fast enough.',
    labelNames: ['network'],
    registers: [registry],
  });
  for (const network of NETWORKS) dropped.inc({ network }, 0);
  const runs = registerRunMetrics(registry);
  collectDefaultMetrics({ register: registry, prefix: 'whydns_' });
  // Of those, only the process's own costs are kept: several others break Prometheus' naming rules.
  for (const { name } of registry.getMetricsAsArray())
    if (name.startsWith('whydns_nodejs_')) registry.removeSingleMetric(name);

  function setHosts(assessment: Assessment): void {
    const tally = tallyHosts(assessment);
    for (const [state, count] of tally.chains) hosts.set({ state }, count);
    for (const [state, count] of tally.challenges) challenges.set({ state }, count);
    for (const [certificate, count] of tally.certificates) acmeHosts.set({ certificate }, count);
  }

  function setCertificates(assessment: Assessment): void {
    const all = certificateEnds(assessment);
    for (const { host, notBefore, notAfter, renewalTime } of all.slice(0, MAX_CERTIFICATES)) {
      const labels = { namespace: host.namespace, name: host.name };
      expiry.set(labels, notAfter / 1000);
      lifetime.set(labels, (notAfter - notBefore) / 1000);
      if (renewalTime !== undefined) renewal.set(labels, renewalTime / 1000);
    }
    unlisted.set(Math.max(0, all.length - MAX_CERTIFICATES));
  }

  return {
    contentType: registry.contentType,
    deliveries: registerDeliveryMetrics(registry),
    observe: runs.observe,
    countDropped: (network, results) => dropped.inc({ network }, results),
    async scrape(assessment, report) {
      // First, so that no other scrape can come between the setting of the gauges and their reading.
      const ofNodes = await inSlices(renderNodeMetrics(assessment), SLICE_MS);
      const { snapshot, topology } = assessment;
      for (const each of gauges) each.reset();
      const all = report.findings.map((each) => findingLabels(each, snapshot.inventory.hosts));
      const isForTeams = (labels: Record<string, string> = {}): boolean =>
        labels.scope === 'tenant' && labels.severity !== 'info';
      const shown = all
        .flatMap((series) => (isForTeams(series[0]) ? series : series.slice(0, MAX_SERIES_PER_FINDING)))
        .slice(0, MAX_FINDING_SERIES);
      for (const labels of shown) finding.set(labels, 1);
      for (const { code, severity, scope } of report.findings) findings.inc({ code, severity, scope });
      omitted.set(all.flat().length - shown.length);
      for (const each of ['healthy', 'degraded', 'unknown']) status.set({ status: each }, +(each === report.status));
      expected.set(report.agents.expected);
      reporting.set(report.agents.reporting);
      replicas.set(topology.dns.replicas.length);
      for (const { name, node = '', queriesPerSecond, errorsPerSecond, share } of report.dnsReplicas ?? []) {
        const labels = { replica: name, node };
        if (queriesPerSecond !== undefined) queries.set(labels, queriesPerSecond);
        if (errorsPerSecond !== undefined) errors.set(labels, errorsPerSecond);
        if (share !== undefined) balance.set(labels, share);
      }
      setHosts(assessment);
      setCertificates(assessment);
      for (const [area, { planned, checked, oldestSeconds }] of Object.entries(report.coverage)) {
        if (planned === 0) continue;
        covered.set({ area }, checked / planned);
        oldest.set({ area }, oldestSeconds);
      }
      stale.set((snapshot.now - (snapshot.inventory.staleSince ?? snapshot.now)) / 1000);
      paused.set(+snapshot.settings.paused);
      rejected.set(+(snapshot.settings.configProblems.length > 0));
      build.set({ version: VERSION }, 1);
      // Both at one moment, so that the counter and the histogram agree.
      const durations = runs.renderDurations();
      return Buffer.concat([Buffer.from((await registry.metrics()) + durations), ...ofNodes]);
    },
  };
}
