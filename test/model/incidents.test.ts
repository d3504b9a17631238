import { gunzipSync } from 'node:zlib';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { createIncidents } from '../../aggregator/history/incidents.ts';
import { loadEvidence } from '../../core/evidence/snapshot.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { buildReport } from '../../core/report/report.ts';
import { decodeState, EMPTY_STATE, encodeState } from '../../core/report/stored-state.ts';
import { around, overlayCut } from './faults.ts';
import { healthyModel } from './scenario.ts';

const log = pino({ level: 'silent' });

test('the evidence from when a finding opened outlives its healing and a restart, if there is room', async () => {
  const model = await healthyModel({ nodes: 3 });
  const heal = model.stage(overlayCut(around('n2')));
  let assessment = await model.tick();
  while (!assessment.findings.some(({ code }) => code === 'overlay-broken')) assessment = await model.tick();
  const incidents = createIncidents([], log);
  incidents.keep(assessment.findings, assessment.snapshot, () => buildReport(assessment));
  heal();
  for (let ticks = 0; ticks < 12; ticks++) await model.tick();
  await incidents.settled();

  const stored = (room) => decodeState(encodeState({ ...EMPTY_STATE, incidents: incidents.toStore(Infinity) }, room));
  expect(stored(1000).incidents).toEqual([]);
  const next = createIncidents(stored(500_000).incidents, log);
  const evidence = JSON.parse(gunzipSync(next.evidenceOf(next.replayable()[0])).toString());
  const found = diagnose(loadEvidence(evidence)).conclusions.filter(({ severity }) => severity !== 'info');
  expect(found).toMatchObject([{ id: 'overlay-broken', nodes: ['n2'] }]);
});
