// The TLS and HTTP hops of `whydns reach`, and measuring from inside a pod, by the built command.
import { deepStrictEqual, doesNotMatch, match } from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { whydns } from '../cli.ts';
import { stopwatch } from '../clock.ts';
import { kubectl, lab, run } from '../lab.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { applyObjects, WEB_PORTS as PORTS, WEB_NAMESPACE, withWebServer } from '../web-server.ts';

const CALLER = ['--pod', `${WEB_NAMESPACE}/caller`];
const INSIDE = [...CALLER, '--inside'];
const USER = 'test-inside';

/** Runs the command, and requires exactly this finding above info, or none. Gives all that it printed. */
async function check({ outcome }: Trial, args: string[], code?: string): Promise<string> {
  const elapsed = stopwatch();
  const { code: exit, stdout, stderr } = await whydns(args);
  const said = `whydns ${args.join(' ')}: exit ${exit}: ${stderr}${stdout.slice(0, 6000)}`;
  deepStrictEqual(exit, code ? 1 : 0, said);
  const found = JSON.parse(stdout).findings.filter(({ severity }) => severity !== 'info');
  deepStrictEqual(
    found.map((finding) => finding.code),
    code ? [code] : [],
    said,
  );
  console.log(`  ${args.join(' ')}: ${code ?? 'reached'} in ${elapsed().toFixed(1)} s`);
  if (code) outcome.verdictSeconds = Math.max(outcome.verdictSeconds ?? 0, elapsed());
  if (code && !outcome.found.includes(code)) outcome.found.push(code);
  return stderr + stdout;
}

const URLS: [url: string, code: string | undefined, wording: RegExp][] = [
  [`http://web:${PORTS.plain}/`, undefined, /GET gets 200/],
  [`http://web:${PORTS.plain}/403`, undefined, /gets 403, so the server was reached/],
  [`https://web:${PORTS.secure}/404`, undefined, /normal for a private CA/],
  [`https://web:${PORTS.mutual}/`, undefined, /asks for a client certificate/],
  [`https://web:${PORTS.mutualOld}/`, undefined, /client certificate/],
  [`http://web:${PORTS.grpc}/`, undefined, /only HTTP\/2/],
  [`http://web:${PORTS.plain}/503`, 'http-server-error', /answers 503/],
  [`https://web:${PORTS.plain}/`, 'url-scheme-wrong', /does not speak TLS/],
  [`http://web:${PORTS.secure}/`, 'url-scheme-wrong', /speaks TLS, and not plain HTTP/],
  [`https://web:${PORTS.expired}/`, 'tls-certificate-invalid', /expired on/],
  [`https://web:${PORTS.otherName}/`, 'tls-certificate-invalid', /is not for web.*shop\.example\.com/s],
  [`https://web:${PORTS.oldTls}/`, 'tls-handshake-fails', /breaks off/],
  [`https://web:${PORTS.mute}/`, 'tls-handshake-fails', /never finishes/],
  [`http://web:${PORTS.mute}/`, 'http-no-answer', /no HTTP answer in time/],
];

async function judgeUrls(trial: Trial): Promise<void> {
  for (const [url, code, wording] of URLS) match(await check(trial, ['reach', url, ...CALLER], code), wording);
}

/** The file that the runtime mounts into each of the caller's containers. */
async function resolvConfOfCaller(): Promise<string> {
  const sandboxes = `${process.env.LAB ?? '/var/tmp/k8s-lab'}/node1/containerd/io.containerd.grpc.v1.cri/sandboxes`;
  return (await run('grep', ['-rl', '--include=resolv.conf', `${WEB_NAMESPACE}.svc`, sandboxes])).trim();
}

async function whileDropping(rule: string, work: () => Promise<void>): Promise<void> {
  const net = `--net=${(await lab('netns', WEB_NAMESPACE, 'caller')).trim()}`;
  await run('nsenter', [
    net,
    'nft',
    `table inet test { chain out { type filter hook output priority 0; ${rule} drop; }; }`,
  ]);
  await work().finally(() => run('nsenter', [net, 'nft', 'delete table inet test']));
}

async function judgeRefusals(trial: Trial, target: string): Promise<void> {
  const rule = {
    apiGroups: [''],
    apiVersions: ['v1'],
    operations: ['UPDATE'],
    resources: ['pods/ephemeralcontainers'],
  };
  const object = (kind: string, spec: object) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: USER },
    spec,
  });
  try {
    await applyObjects(
      object('ValidatingAdmissionPolicy', {
        matchConstraints: { resourceRules: [rule] },
        validations: [{ expression: 'false', message: 'no debugging here' }],
      }),
      object('ValidatingAdmissionPolicyBinding', { policyName: USER, validationActions: ['Deny'] }),
    );
    await kubectl('-n', WEB_NAMESPACE, 'create', 'role', USER, '--verb=get', '--resource=pods');
    await kubectl('-n', WEB_NAMESPACE, 'create', 'rolebinding', USER, `--role=${USER}`, `--user=${USER}`);
    await kubectl('-n', 'whydns', 'create', 'rolebinding', USER, '--role=whydns-on-call', `--user=${USER}`);
    match(
      await check(trial, ['explain', 'web', ...INSIDE, '--as', USER]),
      /you lack patch on pods\/ephemeralcontainers/,
    );
    match(await check(trial, ['reach', target, ...INSIDE]), /refused the container.*no debugging here/);
  } finally {
    await kubectl(
      '-n',
      'whydns',
      'delete',
      'rolebinding,validatingadmissionpolicybinding,validatingadmissionpolicy',
      USER,
      '--ignore-not-found',
    );
  }
}

async function judgeInside(trial: Trial): Promise<void> {
  const target = `web:${PORTS.plain}`;
  match(await check(trial, ['explain', 'web', ...INSIDE]), /keeps a record of it.*"measured": true/s);

  const file = await resolvConfOfCaller();
  const original = await readFile(file, 'utf8');
  await writeFile(file, original.replace(/^search .*$/m, 'search corp.test'));
  await check(trial, ['explain', 'web', ...CALLER]);
  match(await check(trial, ['explain', 'web', ...INSIDE], 'pod-dns-misconfigured'), /has search corp\.test, where/);
  await check(trial, ['reach', target, ...INSIDE], 'pod-dns-misconfigured');
  await writeFile(file, original);

  await whileDropping('udp dport 53', async () => {
    await check(trial, ['explain', 'web', ...INSIDE], 'pod-traffic-blocked');
  });
  await whileDropping(`tcp dport ${PORTS.plain}`, async () => {
    await check(trial, ['reach', target, ...CALLER]);
    await check(trial, ['reach', target, ...INSIDE], 'pod-traffic-blocked');
  });

  match(await check(trial, ['reach', target, ...INSIDE]), /"from": "inside the pod"/);
  await check(trial, ['reach', `https://me:hunter2@web:${PORTS.secure}/hunter2?key=hunter2`, ...INSIDE]);
  await check(trial, ['reach', `https://web:${PORTS.expired}/`, ...INSIDE], 'tls-certificate-invalid');
  const pod = await kubectl('-n', WEB_NAMESPACE, 'get', 'pod/caller', '-o', 'json');
  doesNotMatch(pod, /hunter2/);
  for (const { state } of JSON.parse(pod).status.ephemeralContainerStatuses)
    deepStrictEqual(state.terminated?.exitCode, 0);

  await judgeRefusals(trial, target);
}

const expecting = (...codes: string[]): Scenario['expect'] =>
  codes.map((code) => ({ code, severity: 'warning', scope: 'tenant' }));

export const INSIDE_AND_URLS: Scenario[] = [
  {
    name: 'reach-urls',
    expect: expecting(
      'http-server-error',
      'url-scheme-wrong',
      'tls-certificate-invalid',
      'tls-handshake-fails',
      'http-no-answer',
    ),
    judge: (trial) => withWebServer(() => judgeUrls(trial)),
  },
  {
    name: 'inside-a-pod',
    expect: expecting('pod-dns-misconfigured', 'pod-traffic-blocked', 'tls-certificate-invalid'),
    judge: (trial) => withWebServer(() => judgeInside(trial)),
  },
];
