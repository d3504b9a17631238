// An API server that stores what it is given, and plays the controllers, the kubelets and the aggregator.
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { API_TOKEN, startFakeApi, USER_TOKEN } from './fake-api.ts';

const NODES = ['node1', 'node2'];
const COMPONENT = 'app.kubernetes.io/component';
const RUNNING = {
  conditions: [{ type: 'Ready', status: 'True' }],
  containerStatuses: [{ state: { running: {} } }],
};

export const HEALTHY = {
  generatedAt: '2030-01-01T00:00:00Z',
  status: 'healthy',
  agents: { expected: 4, reporting: 4 },
  findings: [],
  notChecked: [],
};

const USUAL = {
  report: HEALTHY,
  /** By path. */
  existing: {},
  events: [],
  /** A pod's status, or null for a pod that is never made. Left undefined, it runs. */
  statusOf: (_component, _spec) => undefined,
  allows: (_attributes) => true,
  /** May give a code and a body, in place of the usual answer. */
  intercept: (_method, _path, _body, _stored) => undefined,
};

export async function startFakeCluster(changes = {}) {
  const state = { ...USUAL, ...changes };
  const stored = new Map(Object.entries(state.existing));
  const created = [];

  function podsIn(namespace) {
    const workloads = [...stored.values()].filter(
      (each) => each.spec?.template && each.metadata.namespace === namespace,
    );
    return workloads.flatMap(({ kind, spec: { template } }) =>
      NODES.slice(0, kind === 'Deployment' ? 1 : undefined).flatMap((nodeName) => {
        const { labels } = template.metadata;
        const status = state.statusOf(labels[COMPONENT], template.spec);
        const name = `${labels[COMPONENT]}-${nodeName}-${template.spec.hostNetwork}`;
        const spec = { ...template.spec, nodeName };
        return status === null ? [] : { metadata: { name, labels }, spec, status: status ?? RUNNING };
      }),
    );
  }

  function read(path, selector) {
    if (path === '/api/v1/nodes') {
      const names = NODES.filter((name) => !selector?.startsWith('name=') || selector === `name=${name}`);
      return { items: names.map((name) => ({ metadata: { name }, status: RUNNING })) };
    }
    if (path.endsWith('/pods')) return { items: podsIn(path.split('/')[4]) };
    if (path.endsWith('/events')) return { items: state.events };
    if (path.endsWith('/whydns-directory')) return {};
    if (path.endsWith('/whydns-keys')) return { data: { 'api-token': btoa(API_TOKEN) } };
    const kind = { '/api/v1/namespaces': 'Namespace', '/apis/apps/v1/daemonsets': 'DaemonSet' }[path];
    return kind ? { items: [...stored.values()].filter((each) => each.kind === kind) } : stored.get(path);
  }

  function handle(method, path, body, selector) {
    if (path.includes('/proxy/')) return [200, state.report];
    if (path.endsWith('accessreviews'))
      return [201, { status: { allowed: state.allows(body.spec.resourceAttributes) } }];
    if (method === 'POST') {
      if (stored.has(`${path}/${body.metadata.name}`)) return [409, { message: 'already exists' }];
      body.metadata.uid = `uid-${created.push(body)}`;
      stored.set(`${path}/${body.metadata.name}`, body);
      return [201, body];
    }
    const found = read(path, selector);
    if (!found) return [404, { message: 'not found' }];
    if (method === 'PATCH') found.spec.template.spec = body.spec.template.spec;
    if (method !== 'DELETE') return [200, found];
    if (body.preconditions.uid !== found.metadata.uid) return [409, { message: 'another object' }];
    for (const [key, { metadata }] of stored)
      if (key === path || (found.kind === 'Namespace' && metadata.namespace === found.metadata.name))
        stored.delete(key);
    return [200, {}];
  }

  const api = await startFakeApi(undefined, {
    async serve(incoming, answer) {
      const { pathname, searchParams } = new URL(incoming.url, 'http://api');
      const body = JSON.parse((await text(incoming).catch(() => '')) || 'null');
      const call = [incoming.method, pathname, body];
      answer(...(state.intercept(...call, stored) ?? handle(...call, searchParams.get('labelSelector'))));
    },
  });
  onTestFinished(api.stop);
  return { created, stored, url: api.url, token: USER_TOKEN };
}
