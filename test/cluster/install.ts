import { deepStrictEqual, strictEqual } from 'node:assert';
import { aggregatorPod } from './api.ts';
import { stopwatch } from './clock.ts';
import { apply, uninstall } from './deploy.ts';
import { kubectl, lab, pods } from './lab.ts';
import { awaitHealthy } from './watch.ts';

const INSTALL_LIMIT_SECONDS = 30;

/** Installs afresh, and returns the seconds from `kubectl apply` to a clean report from all agents. */
export async function install(): Promise<number> {
  await uninstall();
  const elapsed = stopwatch();
  await apply();
  await awaitHealthy(INSTALL_LIMIT_SECONDS - elapsed());
  return elapsed();
}

const get = (object: string, jsonpath: string) => kubectl('-n', 'whydns', 'get', object, '-o', `jsonpath=${jsonpath}`);

export async function checkApiIsGuarded(): Promise<void> {
  const [client] = await pods('lab', 'app=client');
  if (!client) throw new Error('the lab has no client pod');
  const url = `http://${(await aggregatorPod()).status.podIP}:8080/api/v1/report`;
  const curl = ['curl', '-s', '-m', '5', '--noproxy', '*', '-o', '/dev/null', '-w', '%{http_code}', url];
  const status = (...args: string[]) => lab('pod', 'lab', client.metadata.name, ...curl, ...args);
  const token = Buffer.from(await get('secret/whydns-keys', '{.data.api-token}'), 'base64').toString();

  for (const [who, args, wanted] of [
    ['without a token', [], '401'],
    ['with a wrong token', ['-H', 'Authorization: Bearer wrong'], '401'],
    ['with the token', ['-H', `Authorization: Bearer ${token}`], '200'],
  ] as const) {
    const got = await status(...args);
    strictEqual(got, wanted, `another pod ${who} got ${got}, not ${wanted}`);
  }
}

export async function checkSecondApplyChangesNothing(): Promise<void> {
  const snapshot = async () => ({
    keys: await get('secret/whydns-keys', '{.metadata.uid} {.metadata.resourceVersion}'),
    directory: await get('configmap/whydns-directory', '{.metadata.uid} {.data}'),
    // The aggregator rewrites its content as time passes.
    report: await get('configmap/whydns-report', '{.metadata.uid}'),
    workloads: await get('deployments,daemonsets', '{.items[*].metadata.generation}'),
    pods: (await pods('whydns', 'app.kubernetes.io/name=whydns')).map((pod) => pod.metadata.uid),
  });
  const before = await snapshot();
  await apply();
  deepStrictEqual(await snapshot(), before);
}
