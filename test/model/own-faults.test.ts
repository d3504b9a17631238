// Trouble in whydns itself must not be blamed on the cluster, not even by an info finding.
import { test } from 'vitest';
import type { Assessment } from '../../core/loop/monitor.ts';
import { PORTS } from './cluster.ts';
import { agentPauses } from './events.ts';
import { createModel } from './model.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const blamed = ({ findings }: Assessment) => findings.map(({ code }) => code).filter((it) => it !== 'ndots-overhead');

test('a paused host agent is not taken for a closed port', async () => {
  const model = await healthyModel({ nodes: 3 });
  model.stage(agentPauses('n2', 'host', 45_000));
  await watch(model, []).hold('paused', 60, blamed);
});

test('pod agents that wait for their kubelets to deliver a new CA are not taken for blocked', async () => {
  const model = createModel({ nodes: 3 });
  const deliver = model.stage({
    filter: ({ from, port }) =>
      from.network === 'pod' && from.role === 'agent' && from.node !== 'n3' && [PORTS.grpc, PORTS.relay].includes(port),
  });
  await watch(model, []).hold('waiting', 90, blamed);
  deliver();
  await watch(model, []).until('healthy', 15, exactly([]));
});
