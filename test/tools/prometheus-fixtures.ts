// The dashboards' queries as committed, and scrapes of evidence that was recorded on the lab.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { createMetrics } from '../../aggregator/outputs/metrics.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { loadEvidence } from '../../core/evidence/snapshot.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { toFinding } from '../../core/findings/tracker.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { buildReport, type Report } from '../../core/report/report.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { ingressHost } from '../../demo/cluster/hosts.ts';

export const readFromRoot = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url));

export interface PanelQuery {
  /** DASHBOARD/TITLE */
  panel: string;
  expr: string;
  instant: boolean;
}

export const DASHBOARDS = ['findings', 'dns', 'ingress'].map((name) => ({
  name,
  ...JSON.parse(readFromRoot(`deploy/dashboards/${name}.json`).toString()),
}));

export const PANEL_QUERIES: PanelQuery[] = DASHBOARDS.flatMap(({ name, panels }) =>
  panels.flatMap(({ title, targets = [] }) =>
    targets.map(({ expr, instant }) => ({ panel: `${name}/${title}`, expr, instant })),
  ),
);

/** Does what Grafana does, with All picked wherever no value is given. */
export function fillIn(expr: string, picked: Record<string, string> = {}): string {
  const values = { node: '.*', namespace: '.*', __range: '10m', __rate_interval: '15s', ...picked };
  return expr.replace(/\$(\w+)/g, (variable, name) => {
    if (!(name in values)) throw new Error(`${variable} is no variable, in ${expr}`);
    return values[name];
  });
}

/** The diagnosis of evidence that was recorded on the lab. */
export function assessRecording(name: string, settings: Partial<Settings> = {}): Assessment {
  const { evidence } = JSON.parse(gunzipSync(readFromRoot(`test/recorded/${name}.json.gz`)).toString());
  const snapshot = loadEvidence({ ...evidence, settings: { ...evidence.settings, ...settings } });
  const diagnosis = diagnose(snapshot);
  return {
    snapshot,
    diagnosis,
    topology: buildTopology(snapshot.inventory, snapshot.agents),
    findings: diagnosis.conclusions.map((each) => toFinding(each, snapshot.now, snapshot.now)),
    undecided: false,
  };
}

export function scrapeRecording(name: string, settings: Partial<Settings> = {}): Promise<string> {
  return scrape(assessRecording(name, settings));
}

/** Of hosts h0.example.com and on, whose certificates of 90 days have this many days left. */
export function scrapeCertificates(daysLeft: number[], settings: Partial<Settings> = {}): Promise<string> {
  const assessment = assessRecording('overlay-cut', settings);
  const { snapshot } = assessment;
  const hosts = daysLeft.map((days, index) => {
    const host = ingressHost(`h${index}.example.com`);
    const day = (offset: number): number => snapshot.now + (days + offset) * 86_400_000;
    const dates = { notBefore: day(-90), notAfter: day(0), renewalTime: day(-30) };
    return { ...host, certificate: host.certificate && { ...host.certificate, ...dates } };
  });
  return scrape({ ...assessment, snapshot: { ...snapshot, inventory: { ...snapshot.inventory, hosts } } });
}

function scrape(assessment: Assessment, more: Partial<Report> = {}): Promise<string> {
  const { snapshot } = assessment;
  const metrics = createMetrics();
  for (const { probe, samples } of snapshot.series.values()) for (const each of samples) metrics.observe(probe, each);
  return metrics.scrape(assessment, { ...buildReport(assessment), ...more }).then(String);
}

/** The labels of each of whydns's own metrics, from scrapes that between them hold every one. */
export async function exportedMetrics(): Promise<Record<string, string[]>> {
  const dnsReplicas = [{ name: 'coredns', address: '10.244.1.2', queriesPerSecond: 9, errorsPerSecond: 0, share: 1 }];
  const text =
    (await scrape(assessRecording('overlay-cut'), { dnsReplicas })) +
    (await scrapeRecording('record-missing')) +
    (await scrapeCertificates([80]));
  const declared = [...text.matchAll(/^# TYPE (whydns_(?!process_)\w+) /gm)];
  return Object.fromEntries(
    declared.map(([, name]) => {
      const sample = text.match(new RegExp(`^${name}(?:_sum)?[{ ].*`, 'm'));
      if (!sample) throw new Error(`no recording gives a sample of ${name}`);
      return [name, [...sample[0].matchAll(/(\w+)="/g)].map(([, label]) => label).sort()];
    }),
  );
}
