// Compares whydns's evaluator with the lab's enforcer, by real packets under generated policies.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Flow } from '../../core/policy/rules.ts';
import { judgeFlow } from '../../core/policy/sides.ts';
import { factsOf, flowsOf, NODE, OUTSIDE } from '../policy/cast.ts';
import { CAST, NAMESPACES, PORTS, policySets } from '../policy/generate.ts';
import { apply, kubectl, lab, ROOT } from './lab.ts';
import type { Trial } from './trial.ts';

const SEED = Number(process.env.POLICY_SEED ?? 1);
const SETS = Number(process.env.POLICY_SETS ?? 20);

function startTalker(address: string, program: string, ...args: string[]) {
  const talker = [process.execPath, join(ROOT, 'test/policy/talker.mjs'), address, ...PORTS.map(String)];
  const child = spawn(program, [...args, ...talker], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ready = lines.next();
  async function replies(flows: Flow[], waitMs: number): Promise<Flow[]> {
    const own = flows.filter(({ from }) => from.address === address);
    const wire = own.map(({ to, port, protocol }) => ({ address: to.address, port, protocol }));
    child.stdin.write(`${JSON.stringify({ flows: wire, waitMs })}\n`);
    const replied = JSON.parse((await lines.next()).value);
    return own.filter((_, index) => replied[index]);
  }
  return { ready, replies, stop: () => child.stdin.end() };
}

/** Gives the addresses of the cast, in its order. */
async function stageCast(): Promise<string[]> {
  const namespaces = Object.entries(NAMESPACES).flatMap(([name, labels]) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: name, name: 'cast' } },
  ]);
  const pods = CAST.map(({ namespace, name, labels, node, containerPorts }) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name, labels },
    spec: {
      nodeName: node,
      serviceAccountName: 'cast',
      terminationGracePeriodSeconds: 0,
      containers: [{ name, image: 'localhost/pause:lab', ports: containerPorts }],
    },
  }));
  await apply(...namespaces, ...pods);
  const selector = ['pods', '-A', '-l', 'app in (web, db, job)'];
  await kubectl('wait', ...selector, '--for=condition=Ready', '--timeout=90s');
  const { items } = JSON.parse(await kubectl('get', ...selector, '-o', 'json'));
  return CAST.map(
    ({ namespace, name }) =>
      items.find(({ metadata }) => metadata.namespace === namespace && metadata.name === name).status.podIP,
  );
}

export async function comparePolicies({ act }: Trial): Promise<void> {
  const talkers: ReturnType<typeof startTalker>[] = [];
  const replies = async (flows: Flow[], waitMs: number): Promise<Flow[]> =>
    (await Promise.all(talkers.map((talker) => talker.replies(flows, waitMs)))).flat();
  const counts = { allowed: 0, denied: 0, undecided: 0, wrong: 0 };
  try {
    await act('stage');
    const addresses = await stageCast();
    for (const [index, { namespace, name }] of CAST.entries())
      talkers.push(startTalker(addresses[index], 'nsenter', `--net=${(await lab('netns', namespace, name)).trim()}`));
    talkers.push(startTalker(OUTSIDE, join(ROOT, 'test/lab/lab'), 'on', 'world'));
    talkers.push(startTalker(NODE.address, join(ROOT, 'test/lab/lab'), 'on', NODE.node));
    await Promise.all(talkers.map(({ ready }) => ready));

    for (const [index, policies] of policySets(SEED, SETS).entries()) {
      await act('delete_policies');
      await apply(...policies);
      await act('enforce');
      const facts = factsOf(policies, addresses);
      const judged = flowsOf(facts).map((flow) => judgeFlow(facts, flow));
      const first = await replies(
        judged.map(({ flow }) => flow),
        500,
      );
      // A busy machine may be late with a reply, but it cannot invent one.
      const late = judged.filter(({ allowed, flow }) => allowed && !first.includes(flow)).map(({ flow }) => flow);
      const passed = new Set([...first, ...(await replies(late, 3000))]);
      for (const { allowed, flow } of judged) {
        const kind =
          allowed === undefined ? 'undecided' : allowed !== passed.has(flow) ? 'wrong' : allowed ? 'allowed' : 'denied';
        if (kind === 'wrong' && counts.wrong < 3)
          console.log(`Set ${index}:`, JSON.stringify({ allowed, flow, policies }));
        counts[kind]++;
      }
    }
  } finally {
    for (const talker of talkers) talker.stop();
    await act('heal');
    await kubectl('delete', 'namespace', ...Object.keys(NAMESPACES), '--ignore-not-found');
  }
  console.log(`${SETS} sets of policies from seed ${SEED}, in flows: ${JSON.stringify(counts)}`);
  deepStrictEqual(counts.wrong, 0);
  ok(Math.min(counts.allowed, counts.denied) > counts.undecided, 'too few flows were decided each way');
}
