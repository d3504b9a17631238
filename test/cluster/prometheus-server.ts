import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installPrometheus, PROMETHEUS } from '../tools/prometheus.ts';
import { fillIn, type PanelQuery } from '../tools/prometheus-fixtures.ts';
import { aggregatorPod } from './api.ts';
import { lab, pods, ROOT, run } from './lab.ts';

const LISTEN = '127.0.0.1:9090';
const RANGE_SECONDS = 4;

/** A series' labels, and its latest value. */
export type Row = { labels: Record<string, string>; value: number };
export type Prometheus = Awaited<ReturnType<typeof startPrometheus>>;

/** Runs in the network of an ordinary pod beside the aggregator, where the staged faults leave the scrape alone. */
export async function startPrometheus() {
  installPrometheus();
  const aggregator = await aggregatorPod();
  const client = (await pods('lab', '')).find(({ spec }) => spec.nodeName === aggregator.spec.nodeName);
  if (!client) throw new Error("no client pod runs on the aggregator's node");
  const inPod = `--net=${(await lab('netns', 'lab', client.metadata.name)).trim()}`;
  const target = `${aggregator.status.podIP}:8080`;

  const folder = mkdtempSync(join(tmpdir(), 'whydns-prometheus-'));
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [join(ROOT, 'deploy/alerts/rules.yaml')],
    scrape_configs: [
      // The target has a namespace of its own, as from a ServiceMonitor.
      {
        job_name: 'whydns',
        honor_labels: true,
        static_configs: [{ targets: [target], labels: { namespace: 'whydns' } }],
      },
    ],
  };
  writeFileSync(join(folder, 'prometheus.yml'), JSON.stringify(config));
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${LISTEN}`];
  const child = spawn('nsenter', [inPod, PROMETHEUS, ...flags, '--log.level=error'], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));

  const curl = (...args: string[]) =>
    run('nsenter', [inPod, 'curl', '-sS', '--fail-with-body', '--noproxy', '*', '-m', '10', ...args]);

  async function api(path: string, parameters: Record<string, string> = {}) {
    return JSON.parse(await curl(`http://${LISTEN}/api/v1/${path}?${new URLSearchParams(parameters)}`)).data;
  }

  return {
    api,
    exposition: () => curl(`http://${target}/metrics`),
    /** As an instant or a range query, whichever the panel makes. */
    async ask({ expr, instant }: PanelQuery, picked?: Record<string, string>): Promise<Row[]> {
      const query = fillIn(expr, picked);
      const end = Math.floor(Date.now() / 1000);
      const range = { start: `${end - RANGE_SECONDS}`, end: `${end}`, step: '1' };
      const { result } = await (instant ? api('query', { query }) : api('query_range', { query, ...range }));
      return result.map(({ metric, value, values }) => ({
        labels: metric,
        value: Number((value ?? values.at(-1))[1]),
      }));
    },
    async stop(): Promise<void> {
      child.kill();
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}
