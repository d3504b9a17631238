import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { readSettings } from '../../agent/setup/settings.ts';
import { parseConfig } from '../../aggregator/config/parse.ts';
import { configSchema } from '../../aggregator/config/schema.ts';
import { readEnvironment } from '../../aggregator/environment.ts';
import { CHART, render, TOOLS } from '../../deploy/helm.ts';
import { renderManifests } from '../../deploy/manifests.ts';
import { VERSION } from '../../proto/version.ts';

const read = (path) => readFileSync(path, 'utf8');
const objectsOf = (values) => parseAllDocuments(render(values)).map((document) => document.toJS());
const find = (objects, kind, name) => objects.find((it) => it.kind === kind && it.metadata.name === name);
const podsOf = (objects) => objects.flatMap((it) => it.spec?.template?.spec ?? []);
const aggregatorOf = (objects) => find(objects, 'Deployment', 'whydns-aggregator').spec.template.spec;
const admitted = (objects, name) => find(objects, 'NetworkPolicy', name).spec.ingress[0].ports.map((it) => it.port);

/** As the kubelet would fill it in. */
function envOf({ containers: [{ env }] }) {
  const field = ({ fieldRef }) => (fieldRef.fieldPath.endsWith('IPs') ? '192.0.2.1' : 'name');
  const entries = env.map(({ name, value, valueFrom }) => [name, value ?? field(valueFrom)]);
  return { KUBERNETES_SERVICE_HOST: '10.96.0.1', ...Object.fromEntries(entries) };
}

const MONITORED = {
  serviceMonitor: { enabled: true, labels: { release: 'prometheus' } },
  prometheusRule: { enabled: true },
  dashboards: { enabled: true, namespace: 'grafana' },
};

test('the committed manifests are what the chart renders (npm run generate:deploy)', () => {
  for (const [name, text] of Object.entries(renderManifests())) expect(read(`deploy/${name}`)).toBe(text);
});

test("passes helm lint, and has the package's version", () => {
  execFileSync(`${TOOLS}/helm`, ['lint', '--strict', CHART], { stdio: 'pipe' });
  expect(parse(read(`${CHART}/Chart.yaml`))).toMatchObject({ version: VERSION, appVersion: VERSION });
});

test('is safe for GitOps: it depends on its values alone, and has no hooks', () => {
  const impure =
    /\{\{[^}]*(\b(lookup|rand\w+|uuidv4|shuffle|now|ago|gen[A-Z]\w+|htpasswd|bcrypt|encryptAES|getHostByName)\b|\.Release\b|\.Capabilities\b)/;
  for (const name of readdirSync(`${CHART}/templates`)) expect(read(`${CHART}/templates/${name}`)).not.toMatch(impure);
  const values = { ...MONITORED, existingSecret: 'mine', config: { paused: true }, aggregator: { hostNetwork: true } };
  const text = render(values);
  expect(render(values)).toBe(text);
  expect(text).not.toMatch(/helm\.sh\/|^kind: Secret$|^ {2}name: whydns-(directory|report)$/m);
});

test("by default needs no CRD, leaves the operator's config alone, and binds nobody to the on-call Role", () => {
  const objects = objectsOf({});
  expect(objects.filter((it) => it.kind === 'ConfigMap' || it.apiVersion.includes('coreos'))).toEqual([]);
  expect(objects.filter((it) => it.metadata.name === 'whydns-on-call').map((it) => it.kind)).toEqual(['Role']);
  const subjects = [{ kind: 'Group', name: 'sre' }];
  expect(find(objectsOf({ onCall: { subjects } }), 'RoleBinding', 'whydns-on-call').subjects).toEqual(subjects);
});

test('the kustomization names the images of the manifest', () => {
  const used = podsOf(objectsOf({})).map((pod) => pod.containers[0].image.split(':')[0]);
  expect(parse(read('deploy/kustomization.yaml')).images.map((it) => it.name)).toEqual([...new Set(used)]);
});

test('images, pull secrets, resources and scheduling reach every pod', () => {
  const own = { nodeSelector: { pool: 'a' }, tolerations: [{ key: 'k' }], resources: { limits: { memory: '1Gi' } } };
  const image = { registry: 'registry.test:5000/ops/', tag: 'next', pullSecrets: ['pull'] };
  const pods = podsOf(objectsOf({ image, priorityClassName: 'high', agent: own, aggregator: own }));
  const expected = {
    imagePullSecrets: [{ name: 'pull' }],
    priorityClassName: 'high',
    nodeSelector: own.nodeSelector,
    tolerations: own.tolerations,
    containers: [
      { image: expect.stringMatching(/^registry.test:5000\/ops\/whydns-\w+:next$/), resources: own.resources },
    ],
  };
  expect(pods).toMatchObject([expected, expected, expected]);
});

test('ports and namespaces reach the programs and every object, and no default is left', () => {
  const ports = { http: 7000, grpc: 7001, echo: 7002, relay: 7003, health: 7004 };
  const objects = objectsOf({ ports, namespace: { name: 'other' }, dnsNamespace: 'openshift-dns' });
  expect(JSON.stringify(objects)).not.toMatch(/985\d|kube-system|"namespace":"whydns"/);
  expect(readEnvironment(envOf(aggregatorOf(objects)))).toMatchObject({
    httpPort: 7000,
    dnsNamespace: 'openshift-dns',
    location: { grpcPort: 7001, relayPort: 7003 },
  });
  const agent = { echoPort: 7002, relayPort: 7003, healthPort: 7004 };
  const agents = podsOf(objects.filter((it) => it.kind === 'DaemonSet'));
  expect(agents.map((pod) => readSettings(envOf(pod)))).toMatchObject([agent, agent]);
  expect(admitted(objects, 'whydns-aggregator')).toEqual([7001, 7000]);
});

test('an existing Secret can only be read, and is the one that on-call users get', () => {
  const objects = objectsOf({ existingSecret: 'mine' });
  expect(readEnvironment(envOf(aggregatorOf(objects))).secretName).toBe('mine');
  const rules = objects.flatMap((it) => it.rules ?? []).filter((rule) => rule.resourceNames?.includes('mine'));
  expect(rules.map((rule) => rule.verbs)).toEqual([['get'], ['get']]);
  expect(JSON.stringify(find(objects, 'Role', 'whydns-on-call'))).not.toContain('whydns-keys');
});

test('a host-network aggregator takes a port in 9000-9999, the SCC, and a node with no pod network', () => {
  const objects = objectsOf({ aggregator: { hostNetwork: true } });
  const pod = aggregatorOf(objects);
  expect(pod.hostNetwork).toBe(true);
  expect(readEnvironment(envOf(pod)).httpPort).toBe(9851);
  expect(pod.containers[0].ports).toContainEqual({ name: 'http', containerPort: 9851 });
  expect(pod.tolerations).toContainEqual({ key: 'node.kubernetes.io/not-ready', operator: 'Exists' });
  expect(admitted(objects, 'whydns-aggregator')).toContain(9851);
  expect(find(objects, 'Service', 'whydns').spec.ports).toContainEqual({
    name: 'http',
    port: 8080,
    targetPort: 'http',
  });
  expect(find(objects, 'RoleBinding', 'whydns-agent-host').subjects.at(-1).name).toBe('whydns-aggregator');
});

test.each([[{ paused: true }], ['# "why"\npaused: true\n']])('renders the config %j', (config) => {
  const { data } = find(objectsOf({ config }), 'ConfigMap', 'whydns-config');
  expect(configSchema.parse(parse(data['config.yaml']))).toEqual({ paused: true });
});

test("carries the alerts and dashboards unchanged, and keeps a tenant's namespace label", () => {
  const objects = objectsOf(MONITORED);
  expect(find(objects, 'ServiceMonitor', 'whydns')).toMatchObject({
    metadata: { labels: { release: 'prometheus' } },
    spec: { endpoints: [{ port: 'http', honorLabels: true }] },
  });
  expect(find(objects, 'PrometheusRule', 'whydns').spec).toEqual(parse(read('deploy/alerts/rules.yaml')));
  for (const name of ['findings', 'dns', 'ingress']) {
    const { metadata, data } = find(objects, 'ConfigMap', `whydns-dashboard-${name}`);
    expect(metadata).toMatchObject({ namespace: 'grafana', labels: { grafana_dashboard: '1' } });
    expect(JSON.parse(data[`whydns-${name}.json`])).toEqual(JSON.parse(read(`deploy/dashboards/${name}.json`)));
  }
});

test.each([
  [{ aggregator: { hostnetwork: true } }, /hostnetwork/],
  [{ agent: { image: { digest: 'abc' } } }, /agent.image.digest/],
  [{ image: { registry: 'https://registry.test' } }, /image.registry/],
  [{ ports: { http: 80 } }, /ports.http/],
  [{ ports: { echo: 9854 } }, /ports must all differ/],
  [{ existingSecret: 'whydns-keys' }, /must not be whydns-keys/],
  [{ namespace: { name: 'kube-system' } }, /for whydns alone/],
])('refuses %j', (values, message) => {
  expect(() => render(values)).toThrow(message);
});

test('keeps quoted text and empty keys in the config, and refuses text that Helm took for a boolean', () => {
  const parsed = (config) => parseConfig(find(objectsOf({ config }), 'ConfigMap', 'whydns-config').data['config.yaml']);
  const excludedNamespaces = ['007', '1e3', 'no', 'null'];
  expect(parsed({ excludedNamespaces }).config).toEqual({ excludedNamespaces });
  expect(parsed('excludedNamespaces: [007]').config).toEqual({ excludedNamespaces: ['007'] });
  expect(parsed({ mutes: [{ code: 'packet-loss', node: null, reason: 'r' }] }).problems[0]).toContain('is empty');
  expect(() => parsed({ excludedNamespaces: [false], mutes: [{ namespace: true, reason: 'r' }] })).toThrow(
    'put quotes around the text in config.excludedNamespaces, config.mutes[0].namespace',
  );
});

test('the restricted profile has no host network, no Role in another namespace and no node affinity', () => {
  const objects = objectsOf(parse(read(`${CHART}/values-restricted.yaml`)));
  expect(JSON.stringify(objects)).not.toMatch(/hostNetwork|hostnetwork-v2|agent-host|privileged|affinity/);
  expect(new Set(objects.flatMap((it) => it.metadata.namespace ?? []))).toEqual(new Set(['whydns']));
  expect(find(objects, 'Namespace', 'whydns').metadata.labels['pod-security.kubernetes.io/enforce']).toBe('restricted');
  expect(readEnvironment(envOf(aggregatorOf(objects))).restrictions).toEqual({
    noHostAgents: true,
    noSystemRoles: true,
  });
});

test.each([
  [{ hostAgents: { enabled: false } }, { noHostAgents: true }, 'restricted', 2, 2],
  [{ hostAgents: { enabled: false }, aggregator: { hostNetwork: true } }, { noHostAgents: true }, 'privileged', 2, 2],
  [{ systemRoles: { enabled: false } }, { noSystemRoles: true }, 'privileged', 3, 0],
])('%j leaves out no more than that', (values, restrictions, level, pods, systemRoles) => {
  const objects = objectsOf(values);
  expect(readEnvironment(envOf(aggregatorOf(objects))).restrictions).toEqual(restrictions);
  expect(find(objects, 'Namespace', 'whydns').metadata.labels['pod-security.kubernetes.io/enforce']).toBe(level);
  expect(podsOf(objects)).toHaveLength(pods);
  expect(objects.filter((it) => it.kind === 'Role' && it.metadata.namespace !== 'whydns')).toHaveLength(systemRoles);
});

test("the webhook's Secret is mounted where the aggregator looks, and is given to nothing else", () => {
  const objects = objectsOf({ notifications: { secretName: 'hook', secretKey: 'slack', format: 'json' } });
  const pod = aggregatorOf(objects);
  const urlFile = `${pod.containers[0].volumeMounts[0].mountPath}/url`;
  expect(readEnvironment(envOf(pod)).notify).toEqual({ urlFile, format: 'json' });
  expect(pod.volumes[0].secret).toEqual({ secretName: 'hook', optional: true, items: [{ key: 'slack', path: 'url' }] });
  expect(JSON.stringify(objects).match(/"hook"/g)).toHaveLength(1);
});
