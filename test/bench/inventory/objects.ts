// API objects of a large cluster, with the bulk that real ones have.
export const NAMESPACE = 'whydns';
export const TENANTS = 50;

const LONG_AGO = '2026-01-01T00:00:00Z';
const IMAGES_PER_NODE = 30;

const address = (prefix: string, index: number): string => `${prefix}.${1 + (index >> 7)}.${1 + (index & 127)}`;
const digest = (seed: number): string => seed.toString(16).padStart(8, '0').repeat(8);
const nodeName = (index: number): string => `ip-${address('10.0', index).replaceAll('.', '-')}.ec2.internal`;
const tenantOf = (index: number): string => `tenant-${index % TENANTS}`;

export interface Stored {
  /** Of its collection. */
  path: string;
  object: { metadata: { name: string; [field: string]: unknown }; status?: object; [field: string]: unknown };
}

export function node(index: number): Stored {
  const name = nodeName(index);
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    'beta.kubernetes.io/os': 'linux',
    'beta.kubernetes.io/arch': 'amd64',
    'node.kubernetes.io/instance-type': 'm6i.2xlarge',
    'topology.kubernetes.io/region': 'us-east-1',
    'topology.kubernetes.io/zone': `us-east-1${'abc'[index % 3]}`,
    'eks.amazonaws.com/nodegroup': `group-${index % 20}`,
    'eks.amazonaws.com/capacityType': 'ON_DEMAND',
  };
  const resources = { cpu: '8', memory: '32386544Ki', pods: '110', 'ephemeral-storage': '104845292Ki' };
  const status = {
    capacity: resources,
    allocatable: resources,
    addresses: [
      { type: 'InternalIP', address: address('10.0', index) },
      { type: 'Hostname', address: name },
      { type: 'InternalDNS', address: name },
    ],
    conditions: ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
      ...{ type, status: type === 'Ready' ? 'True' : 'False', reason: `Kubelet${type}` },
      ...{ message: 'kubelet is posting its status', lastHeartbeatTime: LONG_AGO, lastTransitionTime: LONG_AGO },
    })),
    nodeInfo: { machineID: digest(index), kernelVersion: '6.1.0', osImage: 'Linux', kubeletVersion: 'v1.34.0' },
    images: Array.from({ length: IMAGES_PER_NODE }, (_, each) => ({
      names: [`@sha256:${digest(each)}`, ':v1.2.3'].map((tag) => `registry.example.com/team/image-${each}${tag}`),
      sizeBytes: 100_000_000,
    })),
  };
  const spec = { podCIDRs: [`100.${64 + (index >> 8)}.${index & 255}.0/24`], providerID: `aws:///i-${index}` };
  return { path: '/api/v1/nodes', object: { metadata: { name, labels }, spec, status } };
}

export function agentPod(index: number): Stored {
  const component = index % 2 ? 'agent-host' : 'agent-pod';
  const labels = { 'app.kubernetes.io/name': 'whydns', 'app.kubernetes.io/component': component };
  const image = 'registry.example.com/whydns/agent:0.1.0';
  const container = {
    ...{ name: 'agent', image, resources: { requests: { cpu: '5m', memory: '32Mi' }, limits: { memory: '96Mi' } } },
    env: ['spec.nodeName', 'metadata.name', 'status.podIP', 'status.hostIP'].map((fieldPath, each) => ({
      name: `WHYDNS_${each}`,
      valueFrom: { fieldRef: { fieldPath } },
    })),
    readinessProbe: { httpGet: { path: '/healthz', port: 9055 } },
    securityContext: { runAsNonRoot: true, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'directory', mountPath: '/etc/whydns' }],
  };
  const spec = {
    ...{ nodeName: nodeName(index >> 1), containers: [container], tolerations: [{ operator: 'Exists' }] },
    volumes: [{ name: 'directory', configMap: { name: 'whydns-directory' } }],
  };
  const status = {
    ...{ phase: 'Running', podIP: address('10.244', index), podIPs: [{ ip: address('10.244', index) }] },
    conditions: ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map(
      (type) => ({ type, status: 'True', lastTransitionTime: LONG_AGO }),
    ),
    containerStatuses: [
      {
        ...{ name: 'agent', image, imageID: `${image}@sha256:${digest(1)}`, ready: true, restartCount: 0 },
        ...{ containerID: `containerd://${digest(index)}`, state: { running: { startedAt: LONG_AGO } } },
      },
    ],
  };
  const metadata = { name: `whydns-${component}-${index}`, labels };
  return { path: `/api/v1/namespaces/${NAMESPACE}/pods`, object: { metadata, spec, status } };
}

/** One in ten is headless. */
export function service(index: number): Stored {
  const name = `web-${index}`;
  const clusterIP = index % 10 === 9 ? 'None' : address('10.96', index);
  const spec = { clusterIP, selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: 8080 }] };
  const object = { metadata: { name, labels: { app: name } }, spec };
  return { path: `/api/v1/namespaces/${tenantOf(index)}/services`, object };
}

export function slice(index: number, count = 5): Stored {
  const name = `web-${index}`;
  const endpoints = Array.from({ length: count }, (_, each) => ({
    addresses: [address(`10.${100 + each}`, index)],
    conditions: { ready: true, serving: true, terminating: false },
    nodeName: nodeName((index >> 1) + each),
    targetRef: { kind: 'Pod', namespace: tenantOf(index), name: `${name}-7d9c6b5f4-${each}`, uid: digest(index) },
  }));
  const metadata = { name, labels: { 'kubernetes.io/service-name': name } };
  return {
    path: `/apis/discovery.k8s.io/v1/namespaces/${tenantOf(index)}/endpointslices`,
    object: { metadata, addressType: 'IPv4', endpoints, ports: [{ name: 'http', port: 8080 }] },
  };
}

export function ingress(index: number): Stored {
  const [name, host] = [`web-${index}`, `web-${index}.example.com`];
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }];
  const object = {
    metadata: { name, annotations: { 'cert-manager.io/cluster-issuer': 'letsencrypt' } },
    spec: { ingressClassName: 'nginx', tls: [{ hosts: [host], secretName: name }], rules: [{ host, http: { paths } }] },
    status: { loadBalancer: { ingress: [{ ip: '192.168.77.2' }] } },
  };
  return { path: `/apis/networking.k8s.io/v1/namespaces/${tenantOf(index)}/ingresses`, object };
}
