// `whydns reach` under policies that the lab enforces. Each verdict is held against the pod's own connection.
import { deepStrictEqual, match } from 'node:assert/strict';
import type { Reach } from '../../../core/reach/model/result.ts';
import { whydns } from '../cli.ts';
import { stopwatch } from '../clock.ts';
import { apply, lab, run } from '../lab.ts';
import { clusterPolicy, networkPolicy } from '../policy-objects.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';

const CODE = 'traffic-blocked-by-policy';
const app = (name: string, more = {}) => ({ matchLabels: { app: name, ...more } });
const DNS = { ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })) };
const egress = (...rules: object[]) =>
  networkPolicy('shop', 'out', { podSelector: app('checkout'), policyTypes: ['Egress'], egress: rules });
const ingress = (podSelector: object, ...rules: object[]) =>
  networkPolicy('shop', 'in', { podSelector, ingress: rules });
const WHYDNS = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'whydns' } } };
const EVERYONE = [{ namespaces: {} }];

interface Row {
  name: string;
  policies: object[];
  target?: string;
  unenforced?: boolean;
  /** The first broken hop. Left out, the pod gets through. */
  broken?: 'egress-policy' | 'ingress-policy';
  /** Only some of the pod's connections fail. */
  partly?: boolean;
  says: RegExp;
  /** The same policies with the rule of the fix. */
  mended?(rule: object): object[];
  short?: boolean;
}

const ROWS: Row[] = [
  {
    name: 'egress denied',
    policies: [egress(DNS, { ports: [{ port: 80 }] })],
    broken: 'egress-policy',
    says: /shop\/out.*own port 8080.*no measured connection shows/,
    mended: (rule) => [egress(DNS, rule)],
  },
  {
    name: 'ingress denied',
    policies: [ingress(app('orders'))],
    broken: 'ingress-policy',
    says: /shop\/in.*measured: NetworkPolicy is enforced/,
    mended: (rule) => [ingress(app('orders'), rule)],
    short: true,
  },
  {
    name: 'the agent denied and the pod allowed',
    policies: [ingress(app('orders'), { from: [{ podSelector: app('checkout') }] })],
    says: /agent is denied by NetworkPolicy shop\/in/,
  },
  {
    name: 'the pod denied and the agent allowed',
    policies: [ingress(app('orders'), { from: [WHYDNS] })],
    broken: 'ingress-policy',
    says: /default deny/,
  },
  {
    name: 'nothing enforces it',
    policies: [ingress({}), egress()],
    unenforced: true,
    says: /nothing enforces/,
    short: true,
  },
  {
    name: 'an admin Deny over an allowing NetworkPolicy',
    policies: [
      ingress(app('orders'), {}),
      clusterPolicy('AdminNetworkPolicy', 'shop', { ingress: [{ name: 'closed', action: 'Deny', from: EVERYONE }] }),
    ],
    broken: 'ingress-policy',
    says: /closed.*of AdminNetworkPolicy guard.*No NetworkPolicy can override/,
    mended: (rule) => [
      clusterPolicy('AdminNetworkPolicy', 'shop', { ingress: [rule, { action: 'Deny', from: EVERYONE }] }),
    ],
  },
  {
    name: 'an outside address under a ClusterNetworkPolicy',
    policies: [
      clusterPolicy('ClusterNetworkPolicy', 'shop', {
        tier: 'Baseline',
        egress: [{ action: 'Deny', to: [{ networks: ['192.168.77.2/32'] }] }],
      }),
    ],
    target: '192.168.77.2:80',
    broken: 'egress-policy',
    says: /ClusterNetworkPolicy guard.*Accept/,
  },
  {
    name: 'only DNS denied',
    policies: [egress({ to: [{ podSelector: app('orders') }] })],
    broken: 'egress-policy',
    says: /from reaching DNS at/,
    mended: (rule) => [egress({ to: [{ podSelector: app('orders') }] }, rule)],
  },
  {
    name: 'one backend of two denied',
    policies: [ingress(app('orders', { shard: '1' }))],
    broken: 'ingress-policy',
    partly: true,
    says: /at 1 of its 2 backends/,
  },
];

/** Whether each of so many connections from the pod is answered. */
const connects = (target: string, times: number): Promise<boolean> =>
  lab(
    'pod',
    'shop',
    'checkout-0',
    'sh',
    '-ec',
    `for _ in $(seq ${times}); do timeout 2 curl -s --noproxy '*' "$0"; done`,
    `http://${target}/`,
  ).then(
    () => true,
    () => false,
  );

async function judgeRow(trial: Trial, row: Row): Promise<void> {
  const { act, outcome } = trial;
  const { name, policies, target = 'orders:80', broken } = row;
  await apply(...policies);
  await act(row.unenforced ? 'stop_enforcing' : 'enforce');
  const elapsed = stopwatch();
  const [{ code, stdout, stderr, seconds }, connected] = await Promise.all([
    whydns(['reach', target, '--pod', 'shop/checkout-0']).then((result) => ({ ...result, seconds: elapsed() })),
    connects(target, row.partly ? 20 : 2),
  ]);
  deepStrictEqual(connected, !broken, `${name}: the pod's own connection`);
  const { measurement: _, ...reach }: Reach = JSON.parse(stdout || '{}');
  const told = JSON.stringify(reach);
  deepStrictEqual(code, broken ? 1 : 0, `${name}: exit ${code}: ${stderr}${told}`);
  const found = reach.findings.filter(({ severity }) => severity !== 'info');
  const firstBroken = reach.hops.find(({ state }) => state === 'broken')?.name;
  deepStrictEqual([firstBroken, found.map(({ code }) => code)], [broken, broken ? [CODE] : []], `${name}: ${told}`);
  match(told, row.says);
  console.log(`  ${name}: exit ${code} in ${seconds.toFixed(1)} s`);
  if (broken) Object.assign(outcome, { found: [CODE], verdictSeconds: Math.max(seconds, outcome.verdictSeconds ?? 0) });

  const fix = found[0]?.fix ?? '';
  const mended = row.mended?.(JSON.parse(fix.slice(fix.indexOf('{'))));
  if (mended) return judgeRow(trial, { name: `${name}, with the fix`, policies: mended, says: /works/ });
  await act('delete_policies');
}

function judgeRows(rows: Row[]) {
  return async (trial: Trial): Promise<void> => {
    await Promise.all([run(process.execPath, ['scripts/bundle.mjs', 'cli']), trial.act('stage')]);
    for (const row of rows) await judgeRow(trial, row);
    await trial.act('heal');
  };
}

const COMMON = {
  fault: 'reach-policies',
  expect: [{ code: CODE, severity: 'warning', scope: 'tenant' }],
} satisfies Partial<Scenario>;

export const REACH_POLICIES: Scenario[] = [
  { ...COMMON, name: 'reach-policies', judge: judgeRows(ROWS) },
  {
    ...COMMON,
    name: 'reach-policies-short',
    judge: judgeRows(ROWS.filter(({ short }) => short)),
    ci: true,
    shortForm: true,
  },
];
