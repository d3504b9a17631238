// `writer fill|churn LAB NODES`: fills the API server, or keeps changing it. Apart, so that its CPU is not counted.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAdmin } from './admin.ts';
import { CHURN } from './changes.ts';
import { agentPod, ingress, NAMESPACE, node, type Stored, service, slice, TENANTS } from './objects.ts';

const WRITERS = 16;

const [task, lab = '', size] = process.argv.slice(2);
const nodes = Number(size);
const write = connectAdmin(lab);

async function create(count: number, make: (index: number) => Stored): Promise<void> {
  let next = 0;
  async function work(): Promise<void> {
    while (next < count) {
      const { path, object } = make(next++);
      await write('POST', path, object);
      // Only a Node keeps the status that it is made with.
      if (object.status && make !== node)
        await write('PATCH', `${path}/${object.metadata.name}/status`, { status: object.status });
    }
  }
  await Promise.all(Array.from({ length: WRITERS }, work));
}

if (task === 'fill') {
  for (const name of [NAMESPACE, ...Array.from({ length: TENANTS }, (_, index) => `tenant-${index}`)])
    await write('POST', '/api/v1/namespaces', { metadata: { name } });
  await write('POST', `/api/v1/namespaces/${NAMESPACE}/serviceaccounts`, { metadata: { name: 'default' } });
  await create(nodes, node);
  for (const make of [agentPod, service, slice]) await create(2 * nodes, make);
  await create(nodes, ingress);
} else {
  await Promise.all(
    CHURN.map(async ([change, perSecond]) => {
      for (let dueAt = performance.now(); ; dueAt += 1000 / perSecond) {
        await sleep(Math.max(0, dueAt - performance.now()));
        await change(write, Math.floor(Math.random() * nodes));
      }
    }),
  );
}
