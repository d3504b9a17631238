// A restricted namespace with a distroless caller, and one server that has a port for each way to answer a URL.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { kubectl, run } from './lab.ts';

export const WEB_NAMESPACE = 'locked';
const DAY_MS = 86_400_000;

export const WEB_PORTS = {
  plain: 8000,
  secure: 8001,
  expired: 8002,
  otherName: 8003,
  oldTls: 8004,
  mute: 8005,
  mutual: 8006,
  mutualOld: 8007,
  grpc: 8008,
};

/** A path that is a number is answered with that status. */
const SERVER = `
const { ports, good, expired, otherName } = JSON.parse(process.env.SETUP);
const answer = (request, response) => response.writeHead(Number(request.url.slice(1)) || 200).end();
const secure = (options, port) => require('https').createServer(options, answer).listen(port);
require('http').createServer(answer).listen(ports.plain);
secure(good, ports.secure);
secure(expired, ports.expired);
secure(otherName, ports.otherName);
secure({ ...good, minVersion: 'TLSv1', maxVersion: 'TLSv1' }, ports.oldTls);
secure({ ...good, requestCert: true }, ports.mutual);
secure({ ...good, requestCert: true, maxVersion: 'TLSv1.2' }, ports.mutualOld);
require('net').createServer((socket) => socket.resume().on('error', () => {})).listen(ports.mute);
require('http2').createServer(answer).listen(ports.grpc);
`;

async function certificateFor(name: string, daysLeft: number): Promise<{ cert: string; key: string }> {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: `CN=${name}`,
    notBefore: new Date(Date.now() - 90 * DAY_MS),
    notAfter: new Date(Date.now() + daysLeft * DAY_MS),
    signingAlgorithm,
    keys,
    extensions: [new SubjectAlternativeNameExtension([{ type: 'dns', value: name }])],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: certificate.toString('pem'), key };
}

function restrictedPod(name: string, nodeName: string, container: object): object {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: WEB_NAMESPACE, labels: { app: name } },
    spec: {
      nodeName,
      terminationGracePeriodSeconds: 0,
      securityContext: { runAsNonRoot: true, runAsUser: 1234, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [{ name, imagePullPolicy: 'IfNotPresent', securityContext, ...container }],
    },
  };
}

export async function applyObjects(...items: object[]): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'whydns-objects-'));
  const file = join(folder, 'objects.json');
  await writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await kubectl('apply', '-f', file).finally(() => rm(folder, { recursive: true }));
}

/** Runs `work` while the pods `caller` and `web`, and the Service `web`, exist. */
export async function withWebServer(work: () => Promise<void>): Promise<void> {
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  const image = await kubectl(
    '-n',
    'whydns',
    'get',
    'daemonset/whydns-agent-pod',
    '-o=jsonpath={..containers[0].image}',
  );
  const setup = {
    ports: WEB_PORTS,
    good: await certificateFor('web', 30),
    expired: await certificateFor('web', -2),
    otherName: await certificateFor('shop.example.com', 30),
  };
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const ports = Object.values(WEB_PORTS).map((port) => ({ name: `p${port}`, port }));
  try {
    await applyObjects({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: WEB_NAMESPACE, labels } });
    await kubectl('-n', WEB_NAMESPACE, 'wait', '--for=create', 'serviceaccount/default');
    await applyObjects(
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'web', namespace: WEB_NAMESPACE },
        spec: { selector: { app: 'web' }, ports },
      },
      restrictedPod('caller', 'node1', { image: 'localhost/pause:lab' }),
      restrictedPod('web', 'node2', {
        image,
        command: ['node', '-e', SERVER],
        env: [{ name: 'SETUP', value: JSON.stringify(setup) }],
        readinessProbe: { tcpSocket: { port: WEB_PORTS.grpc }, periodSeconds: 1, timeoutSeconds: 5 },
      }),
    );
    await kubectl('-n', WEB_NAMESPACE, 'wait', '--for=condition=Ready', 'pods', '--all', '--timeout=90s');
    await work();
  } finally {
    await kubectl('delete', 'namespace', WEB_NAMESPACE, '--ignore-not-found');
  }
}
