import { expect, test } from 'vitest';
import { assessHosts } from '../../test/browser/assessments.ts';
import { MAX_DETAILED_HOSTS, viewHosts } from './hosts.ts';

test('the failing host comes first, broken at one step, with those after it not checked', async () => {
  const { tally, hosts } = viewHosts(await assessHosts(3, 'h2.example.com'));
  expect(tally).toEqual({ failing: 1, suspect: 0, unknown: 0, ok: 2 });
  expect(hosts[0]).toMatchObject({ name: 'h2.example.com', problem: { code: 'host-record-missing' } });
  expect(hosts.map(({ steps }) => steps.map(({ health }) => health).join(' '))).toEqual([
    'ok ok failing unknown none',
    'ok ok ok ok none',
    'ok ok ok ok none',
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
