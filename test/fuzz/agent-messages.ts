import { setImmediate as yieldToIo } from 'node:timers/promises';
import { create } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { pino } from 'pino';
import { applyConfig } from '../../aggregator/config/live-settings.ts';
import { parseConfig } from '../../aggregator/config/parse.ts';
import { createDistributor } from '../../aggregator/fleet/distribute.ts';
import { createFleet } from '../../aggregator/fleet/fleet.ts';
import { createLiveWorld } from '../../aggregator/live/live-world.ts';
import { atOnce } from '../../core/basics/steps.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { createIndex } from '../../core/evidence/series-index.ts';
import { loadEvidence } from '../../core/evidence/snapshot.ts';
import { addSample, createEvidenceStore } from '../../core/evidence/store.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { toFinding } from '../../core/findings/tracker.ts';
import { isLocal, judge } from '../../core/kinds/traits.ts';
import { createMonitor } from '../../core/loop/monitor.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { decodeFacts, decodeResult } from '../../core/wire/wire.ts';
import { agentService } from '../../proto/binding.ts';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createModel } from '../model/model.ts';
import { RECORDINGS, readRecording } from '../recordings.ts';
import { CONFIG } from './config.ts';
import { anyMessage } from './messages.ts';
import { assertOutputs, metrics } from './outputs.ts';
import type { Target } from './target.ts';

/** Enough to confirm a failure and follow it up. */
const TICKS = 5;
const { requestSerialize, requestDeserialize, responseSerialize } = agentService.exchange;
const log = pino({ level: 'silent' });
const { cluster: staged } = createModel({ nodes: 2, hosts: 2 });
const inventory = staged.inventory();
const settings = applyConfig(DEFAULT_SETTINGS, parseConfig(CONFIG).config);
const cluster = {
  inventory: () => inventory,
  dialKubelet: async () => ({ outcome: 'answered' }),
  readHeartbeat: async () => undefined,
};

const results = fc.array(anyMessage(pb.ResultSchema), { minLength: 1, maxLength: 3 });
const anyRequest = fc.oneof(
  ...pb.ExchangeRequestSchema.fields.map(({ localName, message }) =>
    anyMessage(message).map((value) => ({ case: localName, value })),
  ),
);

/** The real fleet, planner, store and monitor. Each agent answers all that it is sent with one of `answers`. */
async function play(hellos: object[], answers: object[], stray: object): Promise<void> {
  let time = staged.clock.now();
  const now = (): number => time;
  const store = createEvidenceStore(metrics.observe);
  const fleet = createFleet({ log, now, onOutcome: store.record });
  const agents = inventory.agentPods.map(({ node, network, name, uid }, index) => {
    const asked = { plan: [], tasks: [] };
    function write(response: pb.ExchangeResponse): void {
      responseSerialize(response);
      const { add = [], probes = [] } = response.message.value;
      asked.plan.push(...add);
      asked.tasks.push(...probes);
    }
    const handler = fleet.accept({ node, network, podName: name, podUid: uid }, { write, close() {} });
    const send = (message: object): void =>
      handler.receive(requestDeserialize(requestSerialize(create(pb.ExchangeRequestSchema, { message }))));
    send({ case: 'hello', value: hellos[index % hellos.length] });
    return { asked, send, close: handler.closed };
  });
  const world = createLiveWorld({ cluster, fleet, settings: () => settings, now, changes: () => [] });
  const monitor = createMonitor(world, store);
  const distribute = createDistributor(fleet);
  try {
    for (let tick = 1; tick <= TICKS; tick++) {
      atOnce(world.refresh());
      const { assessment, plan } = monitor.tick();
      Array.from(distribute(plan, assessment.snapshot, create(pb.DirectorySchema)));
      if (tick === TICKS) await assertOutputs(assessment);
      await yieldToIo();
      time += settings.roundMs;
      for (const { asked, send } of agents) {
        const probes = [...asked.plan, ...asked.tasks.splice(0)];
        const answer = ({ id, kind }: pb.Probe): object => {
          const { dns, host, ...rest } = answers[id % answers.length];
          return {
            ...rest,
            probeId: id,
            ...(kind.case === 'dns' ? { dns } : 'stepTimeoutMs' in kind.value && { host }),
          };
        };
        send({ case: 'report', value: { results: probes.map(answer) } });
      }
      if (tick === 2) agents[0].send(stray);
      await yieldToIo();
    }
  } finally {
    for (const { close } of agents) close();
  }
}

/** A real fault leads the causes further than random answers can. Some of its runs are then replaced. */
async function spoil(file: string, answers: object[], facts: object | null, every: number, from: number) {
  const loaded = loadEvidence(readRecording(file).evidence);
  const { now, series, agents } = loaded;
  if (facts) agents[from % agents.length].facts = decodeFacts(create(pb.FactsSchema, facts));
  for (const [index, each] of [...series.values()].entries()) {
    const outcome = decodeResult(create(pb.ResultSchema, answers[index % answers.length]), now);
    if (!outcome || isLocal(each.probe) || (index + from) % every !== 0) continue;
    for (let run = 0; run < 4; run++) addSample(each, { ...outcome, fault: judge(each.probe, outcome) });
  }
  const snapshot = { ...loaded, index: createIndex(series.values()) };
  const topology = buildTopology(snapshot.inventory, agents);
  const diagnosis = diagnose(snapshot, topology);
  const findings = diagnosis.conclusions.map((each) => toFinding(each, now, now));
  await assertOutputs({ snapshot, topology, diagnosis, findings, undecided: false });
}

export const agentMessageTargets: Target[] = [
  {
    name: 'any messages from agents give a plan, a report and metrics',
    runs: 4,
    property: fc.asyncProperty(
      fc.array(anyMessage(pb.HelloSchema), { minLength: 1, maxLength: 3 }),
      results,
      anyRequest,
      play,
    ),
  },
  {
    name: 'any results amid a recorded fault give a report and metrics',
    runs: 20,
    property: fc.asyncProperty(
      fc.noBias(fc.constantFrom(...RECORDINGS)),
      results,
      fc.option(anyMessage(pb.FactsSchema), { freq: 2 }),
      fc.integer({ min: 1, max: 8 }),
      fc.nat(7),
      spoil,
    ),
  },
];
