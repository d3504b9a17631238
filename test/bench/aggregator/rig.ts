// An aggregator and its load, each in a process of its own, and the means to disturb them.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportJWK, generateKeyPair } from 'jose';
import { SERVER_NAME } from '../../../aggregator/trust/certificates.ts';
import { createKeys } from '../../../aggregator/trust/keys.ts';
import type { Finding } from '../../../core/report/report.ts';
import { imageEnvironment, nodeFlags } from '../programs.ts';
import type { Change } from './layout.ts';
import type { Load } from './load.ts';
import { type Remote, startRemote } from './remote.ts';
import type { Subject } from './subject.ts';

export interface RigOptions {
  nodes: number;
  /** Holds the bundles. */
  directory: string;
  /** The Node that runs them. */
  execPath: string;
  apart: boolean;
}

export interface Rig {
  subject(): Remote<Subject>;
  load: Remote<Load>;
  /** All that the aggregator has logged as opened, and the ids of those still open. */
  opened: Finding[];
  open: Set<string>;
  request(path: string, body?: string): Promise<{ text: string; seconds: number }>;
  /** Replaces one object of this kind with a new one. */
  change(kind: Change['kind']): Promise<void>;
  restart(downMs: number): Promise<void>;
  stop(): Promise<void>;
}

export async function startRig(
  { nodes, directory, execPath, apart }: RigOptions,
  program: 'subject' | 'bare' = 'subject',
): Promise<Rig> {
  const keys = await createKeys();
  const { publicKey, privateKey } = await generateKeyPair('RS256', { extractable: true });
  const signingKey = { ...(await exportJWK(publicKey)), alg: 'RS256', kid: 'bench' };
  const changes: Change[] = [];
  const opened: Finding[] = [];
  const open = new Set<string>();
  let ports = { grpcPort: 0, httpPort: 0 };
  let subject: Remote<Subject>;
  let up: Promise<unknown>;

  async function startSubject(): Promise<void> {
    subject = startRemote<Subject>(
      join(directory, `${program}.mjs`),
      execPath,
      nodeFlags('aggregator'),
      imageEnvironment('aggregator'),
    );
    if (subject.child.stdout)
      createInterface(subject.child.stdout).on('line', (line) => {
        const { msg, finding, id } = line.startsWith('{') ? JSON.parse(line) : ({} as Record<string, never>);
        if (msg === 'finding cleared') open.delete(id);
        if (msg !== 'finding opened' || finding.severity === 'info') return;
        opened.push(finding);
        open.add(finding.id);
      });
    ports = await subject.call('start', { nodes, changes, keys, signingKey, grpcPort: ports.grpcPort });
  }

  up = startSubject();
  await up;
  const load = startRemote<Load>(join(directory, 'load.mjs'), execPath, ['--max-semi-space-size=64']);
  await load.call('start', {
    nodes,
    apart,
    port: ports.grpcPort,
    serverName: SERVER_NAME,
    signingKey: await exportJWK(privateKey),
  });

  return {
    subject: () => subject,
    load,
    opened,
    open,
    async request(path, body) {
      const startedAt = performance.now();
      const response = await fetch(`http://127.0.0.1:${ports.httpPort}${path}`, {
        method: body ? 'POST' : 'GET',
        headers: { 'content-type': 'application/json', connection: 'close' },
        body,
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${text}`);
      return { text, seconds: (performance.now() - startedAt) / 1000 };
    },
    async change(kind) {
      await up;
      const total = kind === 'service' ? 2 * nodes : nodes;
      const earlier = changes.filter((each) => each.kind === kind).length;
      // From the last downwards, which spares the nodes of the replicas.
      const change = { kind, removed: total - 1 - earlier, added: total + earlier, at: Date.now() };
      changes.push(change);
      await subject.call('change', change);
      if (kind === 'node') await load.call('replaceNode', change);
    },
    async restart(downMs) {
      // Calls that are under way end first.
      up = subject
        .call('usage')
        .then(() => subject.stop())
        .then(() => sleep(downMs))
        .then(startSubject);
      open.clear();
      await up;
    },
    async stop() {
      await Promise.all([subject.stop(), load.stop()]);
    },
  };
}
