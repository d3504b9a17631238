import { VERSION } from '../../proto/version.ts';
import { AGGREGATOR, forgetAggregator } from './api.ts';
import { kubectl, lab, rolledOut, type Stack } from './lab.ts';

export const IMAGES = ['agent', 'aggregator'] as const;
export type Image = (typeof IMAGES)[number];

const MANIFEST = 'deploy/whydns.yaml';
const PODS: Record<Image, string> = {
  agent: 'app.kubernetes.io/component in (agent-pod, agent-host)',
  aggregator: AGGREGATOR,
};

const tag = (image: Image) => `localhost/whydns-${image}:${VERSION}`;

export const build = (image: Image) => lab('build', `Dockerfile.${image}`, tag(image));

export async function missingImages(): Promise<Image[]> {
  const loaded = (await lab('on', 'node1', 'ctr', '-n', 'k8s.io', 'images', 'ls', '-q')).split('\n');
  return IMAGES.filter((image) => !loaded.includes(tag(image)));
}

/** Made before any scenario, so that the lab's own Service is not new when a case breaks its name. */
export async function applyFixtures(stack: Stack): Promise<void> {
  await kubectl('apply', '-f', 'test/lab/fixtures.yaml');
  if (stack === 'dual') {
    await kubectl('-n', 'lab', 'patch', 'service/web', '-p', '{"spec":{"ipFamilyPolicy":"RequireDualStack"}}');
  }
  await rolledOut('lab', 'daemonset/client');
}

export const apply = () => kubectl('apply', '-f', MANIFEST);

export async function uninstall(): Promise<void> {
  await kubectl('delete', '-f', MANIFEST, '--ignore-not-found', '--timeout=120s');
  forgetAggregator();
}

/** Replaces all of an image's pods at once, which is quicker than a rollout. */
export async function restart(image: Image): Promise<void> {
  await kubectl('-n', 'whydns', 'delete', 'pods', '-l', PODS[image]);
  forgetAggregator();
}

/** Restarts the aggregator with this grace period for hosts, or with its default. */
export async function setHostGrace(seconds?: number): Promise<void> {
  const setting = `WHYDNS_HOST_GRACE_SECONDS${seconds === undefined ? '-' : `=${seconds}`}`;
  await kubectl('-n', 'whydns', 'set', 'env', 'deployment/whydns-aggregator', setting);
  await rolledOut('whydns', 'deployment/whydns-aggregator');
  forgetAggregator();
}
