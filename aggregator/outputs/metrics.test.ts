import { expect, test } from 'vitest';
import { healthyModel } from '../../test/model/scenario.ts';
import { createMetrics, MAX_FINDING_SERIES } from './metrics.ts';
import { buildReport } from './report.ts';

const finding = (code, nodes) => ({
  code,
  severity: 'critical',
  scope: 'cluster',
  nodes: Array.from({ length: nodes }, (_, index) => `node${index}`),
  names: [],
});

async function setUp() {
  const model = await healthyModel({ nodes: 3 });
  const metrics = createMetrics();
  async function scrape(findings) {
    const assessment = await model.tick();
    return metrics.scrape(assessment, { ...buildReport(assessment), findings });
  }
  return { model, scrape };
}

test('finding series are capped, and those left out are counted', async () => {
  const { scrape } = await setUp();
  const text = await scrape(Array.from({ length: 30 }, (_, index) => finding(`code${index}`, 50)));
  expect(text.match(/^whydns_finding\{/gm)).toHaveLength(MAX_FINDING_SERIES);
  expect(text).toContain('\nwhydns_finding_series_omitted 500\n');
});

test('one wide finding does not crowd out the next', async () => {
  const { scrape } = await setUp();
  expect(await scrape([finding('wide', 5000), finding('narrow', 0)])).toContain('code="narrow"');
});

test('nothing is left of a cleared finding or a departed node', async () => {
  const { model, scrape } = await setUp();
  expect(await scrape([finding('gone', 1)])).toMatch(/code="gone".*node="n3"/s);
  model.cluster.machines.delete('n3');
  model.cluster.changed();
  expect(await scrape([])).not.toMatch(/code="gone"|node="n3"/);
});
