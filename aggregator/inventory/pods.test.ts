import { expect, test } from 'vitest';
import { slimPod } from './pods.ts';

const slim = (status, spec = { nodeName: 'n' }) => slimPod({ metadata: { name: 'p' }, spec, status });
const container = (status) => slim({ containerStatuses: [status] });

test('an unscheduled pod has the node that it is meant for, and the reason', () => {
  const nodeSelectorTerms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['node3'] }] }];
  const spec = {
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  };
  const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'Too many\npods' }];
  expect(slim({ conditions }, spec)).toMatchObject({ node: 'node3', problem: 'Unschedulable: Too many pods' });
});

test('a normal start is no problem, and other waits and exits are told in bounded text', () => {
  expect(container({ state: { waiting: { reason: 'ContainerCreating' } } }).problem).toBeUndefined();
  expect(container({ state: { waiting: { reason: 'X', message: 'y'.repeat(9999) } } }).problem).toHaveLength(500);
  expect(container({ lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } } }).lastExit).toBe('OOMKilled');
  expect(
    container({
      restartCount: 3,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { reason: 'Error', exitCode: 1, message: 'loop' } },
    }),
  ).toMatchObject({ restarts: 3, problem: 'CrashLoopBackOff', lastExit: 'Error, exit code 1: loop' });
});
