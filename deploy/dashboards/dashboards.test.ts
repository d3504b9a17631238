import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DASHBOARDS, exportedMetrics, PANEL_QUERIES, readFromRoot } from '../../test/tools/prometheus-fixtures.ts';
import { dashboardFiles } from './files.ts';

const rules = parse(readFromRoot('deploy/alerts/rules.yaml').toString()).groups.flatMap((group) => group.rules);

test.each(Object.entries(dashboardFiles()))('%s is what npm run generate:dashboards gives', (name, text) => {
  expect(readFromRoot(`deploy/dashboards/${name}`).toString()).toBe(text);
});

test('the panels, variables and rules use only metrics and labels that exist', async () => {
  const exported = await exportedMetrics();
  const queries = [
    ...PANEL_QUERIES.map(({ expr }) => expr),
    ...DASHBOARDS.flatMap(({ templating }) => templating.list.map(({ query }) => query)),
    ...rules.flatMap(({ expr, annotations }) => [expr, annotations.summary]),
  ];
  const selectors = [...queries.join('\n').matchAll(/(whydns_\w+?)(?:_bucket)?\b(\{.*?\})?/g)];
  expect(selectors.length).toBeGreaterThan(PANEL_QUERIES.length);
  for (const [, name, matchers = ''] of selectors) {
    expect(Object.keys(exported)).toContain(name);
    // The label cluster is Prometheus' to add.
    for (const [, label] of matchers.matchAll(/(\w+)!?=/g)) expect([...exported[name], 'cluster']).toContain(label);
  }
});

test.each(DASHBOARDS)('$name declares its variables, and no panel overlaps or overflows', ({ panels, templating }) => {
  const declared = templating.list.map(({ name }) => name);
  for (const [, name] of JSON.stringify(panels).matchAll(/\$([a-z]+)/g)) expect(declared).toContain(name);
  const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) => {
    expect(x + w).toBeLessThanOrEqual(24);
    return Array.from({ length: w * h }, (_, index) => `${x + (index % w)},${y + Math.floor(index / w)}`);
  });
  expect(new Set(cells).size).toBe(cells.length);
});

test('every alert has a section in the manual', () => {
  const headings = readFromRoot('docs/monitoring.md')
    .toString()
    .match(/(?<=^### )Whydns\w+/gm);
  expect(headings).toEqual(rules.map(({ alert }) => alert));
});
