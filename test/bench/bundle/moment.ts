// The evidence of an outage that has lasted over a minute. Playing every run of 5,000 nodes would take many minutes,
// so each planned probe runs in the model once before the fault and once during it, and that result stands for all its
// runs. The real monitor then follows up and diagnoses.
import { hash } from '../../../core/basics/hash.ts';
import { atOnce } from '../../../core/basics/steps.ts';
import { createEvidenceStore, SAMPLES_KEPT } from '../../../core/evidence/store.ts';
import { judge } from '../../../core/kinds/traits.ts';
import { type Assessment, createMonitor } from '../../../core/loop/monitor.ts';
import type { World } from '../../../core/loop/world.ts';
import type { Outcome } from '../../../core/probes/outcome.ts';
import type { PlannedProbe } from '../../../core/probes/probe.ts';
import { OUTAGES } from '../../model/load.ts';
import { createModel } from '../../model/model.ts';
import { replicaCount } from '../aggregator/layout.ts';

const OUTAGE_MS = 70_000;
/** Longer than any probe takes to time out. */
const RUN_MS = 15_000;
const TICK_MS = 1250;
const TICKS = { least: 4, most: 24 };

export async function playOutage(outage: string, nodes: number): Promise<{ world: World; assessment: Assessment }> {
  const replicas = Array.from({ length: replicaCount(nodes) }, (_, index) => `n${index + 1}`);
  const model = createModel({ nodes, replicas, services: 2 * nodes, hosts: nodes });
  const { clock } = model.cluster;
  const store = createEvidenceStore();
  const world: World = { ...model.world, steady: () => store };
  await model.advance(0);

  async function pass(ms: number): Promise<void> {
    for (let passed = 0; passed < ms; passed += 2500) await model.advance(2500);
  }

  async function runEach(
    isDue: (each: PlannedProbe) => boolean,
    record: (each: PlannedProbe, outcome: Outcome) => void,
  ): Promise<void> {
    const { groups } = world.situation().plan;
    atOnce(store.setPlan(groups));
    const due = groups.flat().filter(isDue);
    const runs = due.map((each) => world.run(each.probe));
    await pass(RUN_MS);
    for (const [index, each] of due.entries()) {
      const outcome = await runs[index];
      if (outcome) record(each, outcome);
    }
  }

  await runEach(
    () => true,
    ({ probe }, outcome) => store.record(probe, outcome),
  );
  model.stage(OUTAGES[outage]?.(model) ?? {});
  await pass(OUTAGE_MS - RUN_MS);
  const { roundMs } = world.situation().settings;
  await runEach(
    ({ probe, everyMs }) => hash(probe.id) % everyMs < OUTAGE_MS,
    ({ probe, everyMs }, outcome) => {
      // What fails is repeated once a round.
      const gapMs = judge(probe, outcome) ? roundMs : everyMs;
      const lastAt = clock.now() - (hash(probe.id) % Math.min(gapMs, OUTAGE_MS));
      const runs = Math.min(SAMPLES_KEPT, Math.ceil(OUTAGE_MS / gapMs));
      for (let back = runs - 1; back >= 0; back--) store.record(probe, { ...outcome, at: lastAt - back * gapMs });
    },
  );

  const monitor = createMonitor(world, store);
  for (let ticks = 1; ; ticks++) {
    await model.advance(TICK_MS);
    const { assessment } = monitor.tick();
    const isNamed = assessment.findings.some(({ severity, tenant }) => severity !== 'info' && !tenant);
    if (ticks >= (isNamed ? TICKS.least : TICKS.most)) return { world, assessment };
  }
}
