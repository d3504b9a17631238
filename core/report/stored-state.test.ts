import { pino } from 'pino';
import { expect, test } from 'vitest';
import { createHistory } from '../../aggregator/history/history.ts';
import { restoreState } from '../../aggregator/history/restore.ts';
import { createPublisher } from '../../aggregator/outputs/publisher.ts';
import { DEFAULT_SETTINGS } from '../cluster/settings.ts';
import { decodeState, EMPTY_STATE, encodeState, STATE_KEY } from './stored-state.ts';

const WORDS = { code: 'overlay-broken', severity: 'critical', summary: 'S.', evidence: [], fix: 'F.' };
const tracked = (id, more = {}) => ({ finding: { id, ...WORDS, since: 1000, confirmedAt: 2000, ...more }, claims: [] });

/** Starts on what is stored, publishes one tick, stops, and gives what is stored then. */
async function runOn(stored, { open = [], cleared = [], findings = [] } = {}) {
  let data = stored;
  async function saveReport(changes) {
    data = { ...data, ...changes };
    return true;
  }
  const log = pino({ level: 'silent' });
  const restored = restoreState(stored, log);
  const history = createHistory(restored, log);
  const publisher = createPublisher({ saveReport }, restored, history);
  const snapshot = {
    now: 9000,
    agents: [],
    settings: DEFAULT_SETTINGS,
    inventory: { loaded: true, nodes: [], gaps: [] },
  };
  const moment = {
    assessment: { snapshot, topology: { dns: {} }, findings },
    changes: { opened: [], cleared },
    report: () => ({ status: 'healthy', agents: {}, findings: [], notChecked: [] }),
    open: () => open,
    blips: [],
    config: 'airGap: true',
  };
  history.record(moment);
  publisher.publish(moment);
  await publisher.flush();
  return { restored, history, data };
}

test('open findings, the history and the config outlive a restart', async () => {
  const cleared = [tracked('ended').finding, tracked('note', { severity: 'info' }).finding];
  const { data } = await runOn({}, { open: [tracked('open')], cleared });
  const { restored, history } = await runOn(data);
  expect(restored).toMatchObject({ open: [tracked('open')], config: 'airGap: true' });
  expect(history.recent()).toMatchObject([
    { id: 'ended', since: '1970-01-01T00:00:01.000Z', until: '1970-01-01T00:00:09.000Z' },
  ]);
});

test("a later release's state is left alone, and the report is still written", async () => {
  const newer = '{"formatVersion":2,"open":"another shape"}';
  const { data } = await runOn({ [STATE_KEY]: newer }, { open: [tracked('open')] });
  expect(data).toMatchObject({ [STATE_KEY]: newer, 'report.txt': expect.stringContaining('healthy') });
});

test.each(['{"formatVersion":1,"op', 'null', '{"formatVersion":1,"open":[{}]}'])('%s is replaced', async (text) => {
  const { data } = await runOn({ [STATE_KEY]: text });
  expect(decodeState(data[STATE_KEY])).toMatchObject({ ...EMPTY_STATE, config: 'airGap: true' });
});

test("thousands of tenants' findings do not crowd out the cluster's", () => {
  const tenants = Array.from({ length: 5000 }, (_, index) => tracked(`t${index}`, { tenant: { namespace: 'shop' } }));
  const text = encodeState({ ...EMPTY_STATE, open: [...tenants, tracked('cluster')] });
  expect(text.length).toBeLessThan(210_000);
  expect(decodeState(text).open[0].finding.id).toBe('cluster');
});

test('a finding ends with its widest blame, though it shrank and the aggregator restarted', async () => {
  const [wide, narrow] = [tracked('cut', { nodes: ['a', 'b'] }), tracked('cut', { nodes: ['b'] })];
  const first = await runOn({}, { open: [wide], findings: [wide.finding] });
  const second = await runOn(first.data, { open: [narrow], findings: [narrow.finding] });
  const { history } = await runOn(second.data, { cleared: [narrow.finding] });
  expect(history.recent()).toMatchObject([{ nodes: ['a', 'b'] }]);
});
