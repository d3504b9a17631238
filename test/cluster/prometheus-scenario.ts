// A real Prometheus scrapes the aggregator, and every panel's query must show the fault that it is meant for.
import { promtool } from '../tools/prometheus.ts';
import { PANEL_QUERIES } from '../tools/prometheus-fixtures.ts';
import { sleep, stopwatch } from './clock.ts';
import { messageOf } from './failure.ts';
import { apply, fault } from './lab.ts';
import { type Prometheus, startPrometheus } from './prometheus-server.ts';
import { type Shows, type Stage, stages } from './prometheus-stages.ts';
import type { Scenario } from './scenario.ts';
import type { Trial } from './trial.ts';
import { awaitHealthy } from './watch.ts';

const LIMIT_SECONDS = 60;

async function eventually(what: string, problems: () => Promise<string[]>): Promise<void> {
  for (const elapsed = stopwatch(); ; await sleep(1)) {
    const left = await problems().catch((error) => [messageOf(error)]);
    if (left.length === 0) return;
    if (elapsed() > LIMIT_SECONDS) throw new Error(`${what}, after ${LIMIT_SECONDS} s:\n${left.join('\n')}`);
  }
}

/** The panels that do not show what they should or, where `wanted` is false, that already do. */
async function wrongPanels(prometheus: Prometheus, panels: Record<string, Shows>, wanted = true): Promise<string[]> {
  const wrong: string[] = [];
  for (const query of PANEL_QUERIES) {
    const shows = panels[query.panel];
    if (!shows) continue;
    const rows = await prometheus.ask(query);
    if (rows.some(shows) !== wanted) wrong.push(`${query.panel} shows ${JSON.stringify(rows)}`);
  }
  return wrong;
}

async function wrongPage(prometheus: Prometheus, { pages }: Stage): Promise<string[]> {
  const { alerts } = await prometheus.api('alerts');
  const paging = alerts.filter(({ state, labels }) => state === 'firing' && labels.severity === 'critical');
  const summaries = paging.map(({ annotations }) => annotations.summary);
  return !pages || summaries.includes(pages) ? [] : [`"${pages}" is not among ${JSON.stringify(summaries)}`];
}

async function checkPickingNode(prometheus: Prometheus, node: string): Promise<void> {
  for (const query of PANEL_QUERIES.filter(({ expr }) => expr.includes('$node'))) {
    const other = (await prometheus.ask(query, { node })).find(({ labels }) => labels.node && labels.node !== node);
    if (other) throw new Error(`with ${node} picked, ${query.panel} shows ${other.labels.node}`);
  }
}

function checkCoversEveryPanel(all: Stage[]): void {
  const staged = new Set(all.flatMap(({ panels }) => Object.keys(panels)));
  const drawn = new Set(PANEL_QUERIES.map(({ panel }) => panel));
  const odd = [...staged, ...drawn].filter((panel) => staged.has(panel) !== drawn.has(panel));
  if (odd.length > 0) throw new Error(`not both on a dashboard and in a stage: ${odd.join(', ')}`);
}

async function judge({ roles, outcome }: Trial): Promise<void> {
  const all = stages(roles);
  checkCoversEveryPanel(all);
  const prometheus = await startPrometheus();
  try {
    await eventually('while healthy', async () => {
      const each = all.map((stage) => wrongPanels(prometheus, stage.panels, !stage.fault));
      return (await Promise.all(each)).flat();
    });
    for (const stage of all) {
      if (!stage.fault) continue;
      try {
        await fault('stage', stage.fault, roles);
        if (stage.objects) await apply(...stage.objects);
        await eventually(`under ${stage.fault}`, async () => [
          ...(await wrongPanels(prometheus, stage.panels)),
          ...(await wrongPage(prometheus, stage)),
        ]);
        await checkPickingNode(prometheus, roles.faulty);
        promtool(['check', 'metrics'], await prometheus.exposition());
      } finally {
        await fault('heal', stage.fault, roles);
      }
    }
  } finally {
    await prometheus.stop();
  }
  outcome.clearSeconds = await awaitHealthy(LIMIT_SECONDS);
}

export const DASHBOARDS: Scenario = {
  name: 'dashboards',
  expect: [],
  faultyNode: 'with-dns',
  hostGraceSeconds: 1,
  judge,
  ci: true,
};
