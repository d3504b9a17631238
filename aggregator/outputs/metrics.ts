// Gauges are rebuilt from current state at each scrape, so nothing is left of a node that has gone.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { VERSION } from '../../proto/version.ts';
import { groupBy, median } from '../collections.ts';
import { canRun } from '../diagnose/view.ts';
import type { Sample, Series } from '../evidence/series.ts';
import type { Assessment } from '../loop/monitor.ts';
import type { Probe } from '../plan/probe.ts';
import { tallyHosts } from './host-tally.ts';
import type { Finding, Report } from './report.ts';

export const MAX_FINDING_SERIES = 1000;
// So that one wide finding cannot crowd out the rest.
const MAX_SERIES_PER_FINDING = 100;
const LATENCY_BUCKETS_S = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2];

export interface Metrics {
  contentType: string;
  observe(probe: Probe, sample: Sample): void;
  scrape(assessment: Assessment, report: Report): Promise<string>;
}

/** The label `check`: a closed set. */
function checkOf(probe: Probe): string {
  if (probe.kind === 'dns') return `dns-${probe.purpose}`;
  return probe.kind === 'echo' ? `echo-${probe.bytes ? 'full-size' : probe.network}` : probe.kind;
}

const NODE_CHECKS = new Set(['echo-pod', 'echo-host', 'dns-cluster', 'dns-outside']);

function findingLabels({ code, severity, scope, namespace = '', nodes, names }: Finding): Record<string, string>[] {
  const common = { code, severity, scope, namespace };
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
  const agentUp = gauge('agent_up', '1 if the agent reports, else 0.', 'node', 'network');
  const relayed = gauge('agent_relayed', '1 for an agent that reports through a host agent.', 'node', 'network');
  const nodeSuccess = gauge('node_success_ratio', 'Share of recent probes from a node that passed.', 'node', 'check');
  const inboundSuccess = gauge(
    'node_inbound_success_ratio',
    'Share of recent probes to a node that passed.',
    'node',
    'check',
  );
  const nodeLatency = gauge(
    'node_latency_seconds',
    'Median time of recent probes from a node that passed.',
    'node',
    'check',
  );
  const replicaSuccess = gauge(
    'replica_success_ratio',
    'Share of recent queries to DNS replicas on a node that passed.',
    'node',
    'check',
  );
  const replicas = gauge('dns_replicas', 'Ready replicas of cluster DNS.');
  const hosts = gauge('hosts', 'Ingress hosts, by the first broken link in their last probe.', 'state');
  const challenges = gauge('acme_challenges', 'Hosts with a live HTTP-01 challenge.', 'state');
  const acmeHosts = gauge('acme_hosts', 'Hosts that ask for an ACME certificate.', 'certificate');
  const covered = gauge('coverage_ratio', 'Share of planned probes that have a result.', 'area');
  const oldest = gauge('coverage_oldest_seconds', 'Age of the oldest of those results.', 'area');
  const stale = gauge('inventory_stale_seconds', 'For how long the Kubernetes API has been out of reach.');
  const paused = gauge('paused', '1 while the config pauses all probing.');
  const rejected = gauge('config_rejected', '1 while the latest config is not the one in force.');
  const build = gauge('build_info', 'Always 1.', 'version');
  const runs = new Counter({
    name: 'whydns_probes_total',
    help: 'Steady probe runs, by result.',
    labelNames: ['check', 'result'],
    registers: [registry],
  });
  const latency = new Histogram({
    name: 'whydns_probe_duration_seconds',
    help: 'Time of steady probe runs that passed.',
    labelNames: ['check'],
    buckets: LATENCY_BUCKETS_S,
    registers: [registry],
  });
  collectDefaultMetrics({ register: registry, prefix: 'whydns_' });
  // Of those, only the process's own costs are kept: several others break Prometheus' naming rules.
  for (const { name } of registry.getMetricsAsArray())
    if (name.startsWith('whydns_nodejs_')) registry.removeSingleMetric(name);

  function setRatios(target: Gauge, all: Series[], nodeOf: (probe: Probe) => string | undefined, times?: Gauge): void {
    for (const [node, ofNode] of groupBy(all, ({ probe }) => nodeOf(probe))) {
      if (node === undefined) continue;
      for (const [check, group] of groupBy(ofNode, ({ probe }) => checkOf(probe))) {
        const samples = group.flatMap((series) => series.samples);
        const passed = samples.filter(({ fault }) => fault === undefined);
        const typicalMs = median(passed.map(({ rttMs }) => rttMs));
        target.set({ node, check }, passed.length / samples.length);
        if (typicalMs !== undefined) times?.set({ node, check }, typicalMs / 1000);
      }
    }
  }

  function setHosts(assessment: Assessment): void {
    const tally = tallyHosts(assessment);
    for (const [state, count] of tally.chains) hosts.set({ state }, count);
    for (const [state, count] of tally.challenges) challenges.set({ state }, count);
    for (const [certificate, count] of tally.certificates) acmeHosts.set({ certificate }, count);
  }

  return {
    contentType: registry.contentType,
    observe(probe, { fault, rttMs }) {
      const check = checkOf(probe);
      runs.inc({ check, result: fault ?? 'ok' });
      if (fault === undefined) latency.observe({ check }, rttMs / 1000);
    },
    scrape(assessment, report) {
      const { snapshot, topology } = assessment;
      for (const each of gauges) each.reset();
      const all = report.findings.map(findingLabels);
      const shown = all.flatMap((series) => series.slice(0, MAX_SERIES_PER_FINDING)).slice(0, MAX_FINDING_SERIES);
      for (const labels of shown) finding.set(labels, 1);
      for (const { code, severity, scope } of report.findings) findings.inc({ code, severity, scope });
      omitted.set(all.flat().length - shown.length);
      for (const each of ['healthy', 'degraded', 'unknown']) status.set({ status: each }, +(each === report.status));
      expected.set(report.agents.expected);
      reporting.set(report.agents.reporting);
      for (const member of topology.members.values()) {
        const labels = { node: member.node, network: member.network };
        agentUp.set(labels, +member.reporting);
        if (member.reporting && member.state?.route.endsWith('-host')) relayed.set(labels, 1);
      }
      const live = [...snapshot.series.values()].filter(
        ({ probe, everyMs, samples }) =>
          everyMs !== undefined && samples.length > 0 && NODE_CHECKS.has(checkOf(probe)) && canRun(probe, topology),
      );
      setRatios(nodeSuccess, live, ({ node }) => node, nodeLatency);
      setRatios(inboundSuccess, live, (probe) => (probe.kind === 'echo' ? probe.peer : undefined));
      setRatios(replicaSuccess, live, (probe) => (probe.kind === 'dns' ? probe.server.node : undefined));
      replicas.set(topology.dns.replicas.length);
      setHosts(assessment);
      for (const [area, { planned, checked, oldestSeconds }] of Object.entries(report.coverage)) {
        if (planned === 0) continue;
        covered.set({ area }, checked / planned);
        oldest.set({ area }, oldestSeconds);
      }
      stale.set((snapshot.now - (snapshot.inventory.staleSince ?? snapshot.now)) / 1000);
      paused.set(+snapshot.settings.paused);
      rejected.set(+(snapshot.settings.configProblems.length > 0));
      build.set({ version: VERSION }, 1);
      return registry.metrics();
    },
  };
}
