import { pino } from 'pino';
import { expect, test, vi } from 'vitest';
import { createHistory } from '../history/history.ts';
import { restoreState } from '../history/restore.ts';
import { createPublisher } from './publisher.ts';

const CONFIG_MAP_BYTES = 1024 * 1024;

const finding = (id, evidence = []) => ({ id, code: id, severity: 'warning', nodes: [], names: [], evidence });
const reportOf = (...findings) => ({ status: 'degraded', agents: {}, findings, notChecked: [] });

function setUp() {
  const saveReport = vi.fn(async () => true);
  const log = pino({ level: 'silent' });
  const restored = restoreState({}, log);
  const publisher = createPublisher(
    { saveReport, recordEvent: async () => {} },
    restored,
    createHistory(restored, log),
  );
  async function saves(report, seconds) {
    saveReport.mockClear();
    const snapshot = {
      now: 1_000_000 + seconds * 1000,
      agents: [],
      inventory: { loaded: true, services: [], nodes: [], dnsPods: [], gaps: [] },
    };
    const assessment = { snapshot, topology: { dns: {} }, findings: [] };
    publisher.publish({
      assessment,
      changes: { opened: [], cleared: [] },
      report: () => report,
      open: () => [],
      config: '',
    });
    await new Promise(setImmediate);
    return saveReport.mock.calls.length === 1;
  }
  return { saveReport, saves };
}

test('a huge report fits a ConfigMap, keeps its most urgent findings, and says what is left out', async () => {
  const { saveReport, saves } = setUp();
  await saves(reportOf(...Array.from({ length: 2000 }, (_, index) => finding(`f${index}`, ['ü'.repeat(900)]))), 0);
  const [data] = saveReport.mock.calls[0];
  expect(Buffer.byteLength(Object.values(data).join(''))).toBeLessThan(CONFIG_MAP_BYTES);
  const { findings } = JSON.parse(data['report.json']);
  expect(findings[0].id).toBe('f0');
  expect(data['report.txt']).toContain(`${2000 - findings.length} less urgent ones`);
});

test('it is written on a change and once a minute, but not in bursts', async () => {
  const { saves } = setUp();
  expect(await saves(reportOf(), 0)).toBe(true);
  expect(await saves(reportOf(finding('a')), 1)).toBe(false);
  expect(await saves(reportOf(finding('a')), 6)).toBe(true);
  expect(await saves(reportOf(finding('a')), 30)).toBe(false);
  expect(await saves(reportOf(finding('a')), 70)).toBe(true);
});

test('a write that failed is tried again', async () => {
  const { saveReport, saves } = setUp();
  saveReport.mockResolvedValueOnce(false);
  await saves(reportOf(), 0);
  expect(await saves(reportOf(), 6)).toBe(true);
});
