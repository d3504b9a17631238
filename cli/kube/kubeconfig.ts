// Reads kubeconfig files and flags by kubectl's rules, and leaves the credentials to client-node.
import { existsSync, readFileSync, statSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from '../../core/api/api-error.ts';
import { list } from '../../core/basics/words.ts';
import { checkIdentity } from '../../runtime/server-identity.ts';
import { CliError, UTF16_HINT } from '../terminal/exit.ts';
import type { ClusterOptions } from './options.ts';
import { type ChosenProxy, chooseProxy } from './proxy-choice.ts';

const MAX_KUBECONFIG_BYTES = 16 << 20;

export interface Access {
  server: URL;
  /** TLS settings, proxy and credentials, for every request. */
  request: RequestOptions;
  proxy?: ChosenProxy;
}

function readOne(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    if (statSync(file).size > MAX_KUBECONFIG_BYTES) throw new Error('it is over 16 MiB');
    config.loadFromString(readFileSync(file, 'utf8').trim() || '{}', { onInvalidEntry: 'filter' });
  } catch (error) {
    // Further lines of a YAML error quote the file, credentials and all.
    throw new CliError(
      `Cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`,
      ...((error as Error).name === 'YAMLException' ? [UTF16_HINT] : []),
    );
  }
  config.makePathsAbsolute(dirname(file));
  for (const { exec } of config.users) {
    if (exec?.command?.includes('/')) exec.command = resolve(dirname(file), exec.command);
  }
  return config;
}

/** client-node's own merging fails on a missing file or a repeated name, and lets the last context win. */
function readAll({ kubeconfig }: ClusterOptions, env: NodeJS.ProcessEnv): KubeConfig[] {
  if (kubeconfig) return [readOne(kubeconfig)];
  const files = (env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter).filter(existsSync);
  if (files.length > 0 || !env.KUBERNETES_SERVICE_HOST) return files.map(readOne);
  const inPod = new KubeConfig();
  inPod.loadFromCluster();
  return [inPod];
}

function pick<T extends { name: string }>(kind: string, all: T[], name: string | undefined): T | undefined {
  const found = all.find((each) => each.name === name);
  if (found || !name) return found;
  const known = list(all.map((each) => each.name));
  throw new CliError(`The kubeconfig has no ${kind} "${name}".${known ? ` It has ${known}.` : ''}`);
}

function parseServer(text: string | undefined): URL {
  if (!text) {
    throw new CliError(
      'No cluster is configured. Set KUBECONFIG, or pass --kubeconfig or --context.',
      'To check a name without a cluster: whydns check NAME',
    );
  }
  const url = text.includes('://') ? text : `https://${text}`;
  if (/^https?:/.test(url) && URL.canParse(url)) return new URL(url);
  throw new CliError(`"${text}" is no address of an API server.`);
}

export async function loadAccess(options: ClusterOptions, env: NodeJS.ProcessEnv = process.env): Promise<Access> {
  const files = readAll(options, env);
  const merged = <T>(part: (file: KubeConfig) => T[]): T[] => files.flatMap(part);
  const [contexts, clusters, users] = [
    merged((it) => it.contexts),
    merged((it) => it.clusters),
    merged((it) => it.users),
  ];
  const context = pick('context', contexts, options.context ?? files.find((it) => it.currentContext)?.currentContext);
  const cluster = pick('cluster', clusters, options.cluster ?? context?.cluster);
  const user = options.user ? pick('user', users, options.user) : users.find(({ name }) => name === context?.user);
  const server = parseServer(options.server ?? cluster?.server);
  const proxy = chooseProxy(server, cluster?.proxyUrl, env);

  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      ...cluster,
      ...(options.certificateAuthority && { caFile: options.certificateAuthority }),
      name: 'cluster',
      proxyUrl: undefined,
      server: server.href,
      // client-node takes plain HTTP, as to `kubectl proxy`, only with this set.
      skipTLSVerify: Boolean(server.protocol === 'http:' || options.insecureSkipTlsVerify || cluster?.skipTLSVerify),
    },
    { ...(options.token ? { token: options.token } : user), name: 'user' },
  );
  const request: RequestOptions = { checkServerIdentity: checkIdentity };
  try {
    // Once only, since a credential plugin may be slow or open a browser.
    await config.applyToHTTPSOptions(request);
  } catch (error) {
    throw new CliError(`Cannot get your credentials for ${server.host}: ${messageOf(error)}`);
  }
  if (proxy) request.agent = new (await import('./proxy-agent.ts')).ProxyAgent(proxy.url);
  const impersonated = options.as ?? user?.impersonateUser;
  request.headers = {
    ...request.headers,
    ...(impersonated && { 'Impersonate-User': impersonated }),
    ...(options.asGroup && { 'Impersonate-Group': options.asGroup }),
  };
  return { server, request, proxy };
}
