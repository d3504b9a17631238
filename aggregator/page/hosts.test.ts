import { expect, test } from 'vitest';
import { LINKS } from '../../core/ingress/links/inspect.ts';
import { assessHosts, assessSearchWildcard } from '../../test/browser/assessments.ts';
import { assessRecording } from '../../test/tools/prometheus-fixtures.ts';
import { STEP_OF_CODE } from './host-steps.ts';
import { MAX_DETAILED_HOSTS, viewHosts } from './hosts.ts';

test('the failing host comes first, broken at one step, with those after it not checked', async () => {
  const { tally, hosts } = viewHosts(await assessHosts(3, 'h2.example.com'));
  expect(tally).toEqual({ failing: 1, suspect: 0, unknown: 0, ok: 2 });
  expect(hosts[0]).toMatchObject({ name: 'h2.example.com', problem: { code: 'host-record-missing' } });
  expect(hosts.map(({ steps }) => steps.map(({ health }) => health).join(' '))).toEqual([
    'ok ok failing unknown none unknown unknown',
    'ok ok ok ok none ok ok',
    'ok ok ok ok none ok ok',
  ]);
});

test('many hosts are cut short, and a search by name or namespace reaches the rest', async () => {
  const assessment = await assessHosts(30, 'h2.example.com');
  expect(viewHosts(assessment).hosts).toHaveLength(MAX_DETAILED_HOSTS);
  expect(viewHosts(assessment, 'h30.').hosts.map(({ name }) => name)).toEqual(['h30.example.com']);
  expect(viewHosts(assessment, 'shop').matching).toBe(30);
  expect(viewHosts(assessment, 'absent')).toMatchObject({ matching: 0, hosts: [], tally: { failing: 1 } });
});

test('an excluded namespace is left out', async () => {
  const { snapshot, ...rest } = await assessHosts(3, 'h2.example.com');
  const settings = { ...snapshot.settings, excludedNamespaces: ['shop'] };
  expect(viewHosts({ ...rest, snapshot: { ...snapshot, settings } }).hosts).toEqual([]);
});

test('every link has a step', () => {
  expect(LINKS.map(({ code }) => code).filter((code) => !STEP_OF_CODE[code])).toEqual([]);
});

test.each([
  ['dns-upstream-timeout', async () => assessRecording('upstream-silent-with-hosts')],
  ['search-domain-wildcard', assessSearchWildcard],
])('under %s, a row gives the finding of the cluster, at the record', async (code, assess) => {
  const failing = viewHosts(await assess()).hosts.filter(({ health }) => health === 'failing');
  expect(failing).not.toEqual([]);
  for (const { problem, steps } of failing) {
    expect(problem?.code).toBe(code);
    expect(steps.filter(({ health }) => health === 'failing').map(({ name }) => name)).toEqual(['record']);
  }
});

test('a failure that has no finding yet names no cause', () => {
  const [host] = viewHosts({ ...assessRecording('record-missing'), findings: [] }).hosts;
  expect(host).toMatchObject({ health: 'suspect', problem: undefined, note: expect.stringContaining('too early') });
});
