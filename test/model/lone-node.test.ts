// Agents run on one node only, as in the preflight of a one-node pool, and DNS replicas on others.
import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { describe, isAboveInfo } from '../cluster/report.ts';
import { around, overlayCut, replicaDeaf } from './faults.ts';
import { createModel } from './model.ts';
import { sample } from './sample.ts';

async function sweep(replicas, fault) {
  const model = createModel({ nodes: 1, windowsNodes: 2, replicas });
  model.stage(fault);
  await model.advance(0);
  return buildReport(await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, ''));
}

test.each(sample([[['win1', 'win2']], [['n1', 'win1']]]))(
  'a cut overlay is not blamed on the replicas on %j',
  async (replicas) => {
    const { status, findings, notChecked } = await sweep(replicas, overlayCut(around('n1')));
    expect([status, findings.filter(isAboveInfo).map(describe)]).toEqual(['unknown', []]);
    expect(notChecked.map(({ reason }) => reason)).toContainEqual(
      expect.stringContaining('cannot tell whether the pod network of n1 is cut or cluster DNS is down'),
    );
  },
);

test.each([
  [['win1', 'win2'], 'win2'],
  [['n1', 'win1'], 'n1'],
])('of the replicas on %j, a deaf one on %s is still named', async (replicas, deaf) => {
  const { findings } = await sweep(replicas, replicaDeaf(deaf));
  expect(findings.filter(isAboveInfo).map(describe)).toEqual([`dns-replica-down(${deaf})`]);
});
