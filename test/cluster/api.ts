import { lab, type Pod, pods, run } from './lab.ts';
import type { Report } from './report.ts';

export const AGGREGATOR = 'app.kubernetes.io/component=aggregator';

export async function aggregatorPod(): Promise<Pod> {
  const running = (await pods('whydns', AGGREGATOR)).find((pod) => pod.status.containerStatuses?.[0]?.state.running);
  if (!running) throw new Error('the aggregator is not running');
  return running;
}

/** The aggregator's network namespace. Finding it takes kubectl, so it is kept until a request fails. */
let netns: string | undefined;

export function forgetAggregator(): void {
  netns = undefined;
}

/** Asks on the aggregator's own loopback, which no staged fault touches and which needs no token. */
async function request(path: string, ...curlArgs: string[]): Promise<unknown> {
  const curl = ['curl', '-sS', '--fail-with-body', '--noproxy', '*', ...curlArgs, `http://127.0.0.1:8080${path}`];
  try {
    netns ??= (await lab('netns', 'whydns', (await aggregatorPod()).metadata.name)).trim();
    return JSON.parse(await run('nsenter', [`--net=${netns}`, ...curl]));
  } catch (error) {
    forgetAggregator();
    throw error;
  }
}

export const readReport = () => request('/api/v1/report', '-m', '10') as Promise<Report>;
export const readEvidence = () => request('/api/v1/evidence', '-m', '20');

export function sweep({ names, evidence }: { names?: string[]; evidence?: boolean } = {}): Promise<Report> {
  const body = ['-H', 'Content-Type: application/json', '-d', JSON.stringify({ names })];
  return request(`/api/v1/sweeps${evidence ? '?evidence=true' : ''}`, '-m', '60', ...body) as Promise<Report>;
}
