// Results that an agent dropped, from the wire to the report and the metrics.
import { create } from '@bufbuild/protobuf';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { loadEvidence, saveEvidence } from '../../core/evidence/snapshot.ts';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { DROPS_SHOWN_MS } from '../../core/report/dropped.ts';
import { buildReport } from '../../core/report/report.ts';
import { agentService } from '../../proto/binding.ts';
import { ExchangeRequestSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { healthyModel } from '../../test/model/scenario.ts';
import { createMetrics } from '../outputs/metrics.ts';
import { createFleet } from './fleet.ts';

const { requestSerialize, requestDeserialize } = agentService.exchange;

async function setUp() {
  const model = await healthyModel({ nodes: 3 });
  const metrics = createMetrics();
  const now = () => model.world.situation().now;
  const fleet = createFleet({ log: pino({ level: 'silent' }), now, onOutcome() {}, onDropped: metrics.countDropped });
  function connect(node, network = 'pod') {
    const { receive } = fleet.accept({ node, network, podUid: node }, { write() {}, close() {} });
    const send = (message) => receive(requestDeserialize(requestSerialize(create(ExchangeRequestSchema, { message }))));
    send({ case: 'hello', value: {} });
    return (dropped) => send({ case: 'report', value: { dropped } });
  }
  const world = { ...model.world, situation: () => ({ ...model.world.situation(), agents: fleet.agents() }) };
  async function assess() {
    const assessment = await model.tick();
    return { ...assessment, snapshot: { ...assessment.snapshot, agents: fleet.agents() } };
  }
  return { model, metrics, fleet, connect, world, assess };
}

const notesOf = (assessment) => buildReport(assessment).notChecked.filter(({ reason }) => reason.includes('dropped'));
const saved = (assessment) => ({
  ...assessment,
  snapshot: loadEvidence(JSON.parse(JSON.stringify(saveEvidence(assessment.snapshot)))),
});

test('the report names the nodes for a while, the metrics count the results, and no new plan is needed', async () => {
  const { model, metrics, fleet, connect, assess } = await setUp();
  const reports = [connect('n2'), connect('n1'), connect('n3'), connect('n3', 'host')];
  const planned = fleet.agents();
  for (const [index, dropped] of [40, 2, 0, 7].entries()) reports[index](dropped);
  connect('n2')(0);
  expect(fleet.agents()).toBe(planned);

  const assessment = await assess();
  expect(notesOf(assessment)).toMatchObject([
    { check: 'some results from the pod network', nodes: ['n1', 'n2'] },
    { check: 'some results from the host network', nodes: ['n3'] },
  ]);
  expect(notesOf(saved(assessment))).toEqual(notesOf(assessment));
  expect(
    String(await metrics.scrape(assessment, buildReport(assessment))).match(/^whydns_results_dropped.*/gm),
  ).toEqual(['whydns_results_dropped_total{network="pod"} 42', 'whydns_results_dropped_total{network="host"} 7']);
  await model.advance(DROPS_SHOWN_MS);
  expect(notesOf(await assess())).toEqual([]);
});

test("a sweep's report names only those that dropped results during it", async () => {
  const { model, connect, world } = await setUp();
  const [earlier, during] = [connect('n1'), connect('n2')];
  earlier(5);
  await model.advance(100);
  const sweeping = createSweeps(world).start({ nodes: [], names: [], namespaces: [] }, '');
  during(5);
  const swept = await sweeping;
  expect(notesOf(swept)).toMatchObject([{ nodes: ['n2'], reason: expect.stringContaining('during this sweep') }]);
  expect(notesOf(saved(swept))).toEqual(notesOf(swept));
});
