import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Restrictions } from '../core/cluster/inventory.ts';
import { DEFAULT_SETTINGS, type Settings } from '../core/cluster/settings.ts';
import { SHARE_FROM_NODES } from './fleet/pairing.ts';
import { canonical } from './inventory/objects/wire.ts';
import type { Location } from './kube/directory.ts';
import { type ApiConfig, SERVICE_ACCOUNT_DIRECTORY } from './kube/in-cluster.ts';
import { FORMATS, type Format as WebhookFormat } from './notify/message.ts';
import type { NotifySettings } from './notify/notifier.ts';
import { KEYS_SECRET } from './trust/keys.ts';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];
const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const MAX_NAME_LENGTH = 253;
/** Leaves room for the random label that goes before it. */
const MAX_OUTSIDE_NAME_LENGTH = MAX_NAME_LENGTH - 64;
const MAX_PUBLIC_RESOLVERS = 4;
const MAX_GRACE_SECONDS = 86_400;

export interface Environment {
  api: ApiConfig;
  namespace: string;
  dnsNamespace: string;
  /** Where the network plugin's pods are, if not beside cluster DNS's. */
  networkNamespace: string;
  restrictions: Restrictions;
  nodeName: string;
  /** The nodes that should have agents, if not all. */
  onlyNodes?: string[];
  /** The operator's own Secret, if there is one. */
  secretName?: string;
  location: Location;
  httpPort: number;
  shareFromNodes: number;
  settings: Settings;
  logLevel: string;
  notify?: NotifySettings;
}

/** `parse` gives undefined for text that is not what is `expected`. */
interface Format<T> {
  expected: string;
  parse(text: string): T | undefined;
}

const integer = (min: number, max: number): Format<number> => ({
  expected: `a whole number from ${min} to ${max}`,
  parse: (text) => (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined),
});
const port = integer(1, 65_535);
const nodeCountOrOff: Format<number> = {
  expected: 'a number of nodes, or "off"',
  parse: (text) =>
    text.toLowerCase() === 'off' ? Number.POSITIVE_INFINITY : integer(0, Number.MAX_SAFE_INTEGER).parse(text),
};
const namespace: Format<string> = {
  expected: 'the name of a namespace',
  parse: (text) => (LABEL.test(text) ? text : undefined),
};
const nodeName: Format<string> = {
  expected: 'the name of a node',
  parse: (text) => (/^[a-z0-9.-]+$/.test(text) && text.length <= MAX_NAME_LENGTH ? text : undefined),
};
const nodeNames: Format<string[] | null> = {
  expected: 'names of nodes with commas between them',
  parse(text) {
    const parts = text.split(',').map((it) => it.trim());
    return parts.every(nodeName.parse) ? parts : undefined;
  },
};
const secretName: Format<string | null> = {
  expected: `the name of a Secret other than ${KEYS_SECRET}`,
  parse: (text) => (isName(text, MAX_NAME_LENGTH) && text !== KEYS_SECRET ? text : undefined),
};
const apiHost: Format<string> = {
  expected: "the API server's address, as Kubernetes sets it in every pod",
  parse: (text) => (isIP(text) || isName(canonical(text), MAX_NAME_LENGTH) ? canonical(text) : undefined),
};
const addresses: Format<string[]> = {
  expected: 'IP addresses with commas between them',
  parse(text) {
    const parts = text.split(',').map((it) => it.trim());
    return parts.every(isIP) ? [...new Set(parts.map(canonical))] : undefined;
  },
};
const resolvers: Format<string[]> = {
  expected: `up to ${MAX_PUBLIC_RESOLVERS} ${addresses.expected}`,
  parse: (text) => (text.split(',').length <= MAX_PUBLIC_RESOLVERS ? addresses.parse(text) : undefined),
};
const ranges: Format<string[]> = {
  expected: 'address ranges such as 10.0.0.0/8, with commas between them',
  parse(text) {
    const parts = text.split(',').map((it) => it.trim());
    return parts.every((part) => isIP(part.split('/')[0] ?? '') && ipaddr.isValidCIDR(part)) ? parts : undefined;
  },
};
const outsideName: Format<string | null> = {
  expected: `a domain name of up to ${MAX_OUTSIDE_NAME_LENGTH} characters, or "off"`,
  parse(text) {
    const name = canonical(text);
    if (name === 'off') return null;
    return isName(name, MAX_OUTSIDE_NAME_LENGTH) && !isIP(name) ? name : undefined;
  },
};
const onOrOff: Format<string> = {
  expected: '"on" or "off"',
  parse: (text) => ['on', 'off'].find((it) => it === text.toLowerCase()),
};
const webhookFormat: Format<WebhookFormat> = {
  expected: FORMATS.join(' or '),
  parse: (text) => FORMATS.find((it) => it === text.toLowerCase()),
};
const clusterName: Format<string | null> = {
  expected: `up to ${MAX_NAME_LENGTH} characters`,
  parse: (text) => (text.length <= MAX_NAME_LENGTH ? text : undefined),
};
const logLevel: Format<string> = {
  expected: `one of ${LOG_LEVELS.join(', ')}`,
  parse: (text) => LOG_LEVELS.find((it) => it === text.toLowerCase()),
};

/** Throws an error that names the variable at fault. An empty variable counts as unset. */
export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  function read<T>(name: string, format: Format<T>, fallback?: T): T {
    const text = env[name]?.trim();
    const value = text ? format.parse(text) : fallback;
    if (value !== undefined) return value;
    throw new Error(`${name} must be ${format.expected}, but is ${text ? JSON.stringify(text) : 'not set'}.`);
  }

  const grpcPort = read('WHYDNS_GRPC_PORT', port, 9850);
  const httpPort = read('WHYDNS_HTTP_PORT', port, 8080);
  if (grpcPort === httpPort) throw new Error(`WHYDNS_GRPC_PORT and WHYDNS_HTTP_PORT must differ, but are ${grpcPort}.`);
  const graceSeconds = integer(0, MAX_GRACE_SECONDS);
  const urlFile = env.WHYDNS_WEBHOOK_URL_FILE?.trim();
  // The value is not quoted, since it may be the secret URL itself.
  if (urlFile && !urlFile.startsWith('/'))
    throw new Error('WHYDNS_WEBHOOK_URL_FILE must be the absolute path of a file that holds the URL.');
  return {
    api: {
      host: read('KUBERNETES_SERVICE_HOST', apiHost),
      port: read('KUBERNETES_SERVICE_PORT', port, 443),
      caFile: `${SERVICE_ACCOUNT_DIRECTORY}/ca.crt`,
      tokenFile: `${SERVICE_ACCOUNT_DIRECTORY}/token`,
    },
    namespace: read('WHYDNS_NAMESPACE', namespace),
    dnsNamespace: read('WHYDNS_DNS_NAMESPACE', namespace, 'kube-system'),
    networkNamespace: read('WHYDNS_NETWORK_NAMESPACE', namespace, ''),
    restrictions: {
      ...(read('WHYDNS_HOST_AGENTS', onOrOff, 'on') === 'off' && { noHostAgents: true }),
      ...(read('WHYDNS_SYSTEM_ROLES', onOrOff, 'on') === 'off' && { noSystemRoles: true }),
    },
    nodeName: read('WHYDNS_NODE_NAME', nodeName),
    onlyNodes: read('WHYDNS_ONLY_NODES', nodeNames, null) ?? undefined,
    secretName: read('WHYDNS_SECRET_NAME', secretName, null) ?? undefined,
    location: {
      grpcPort,
      relayPort: read('WHYDNS_RELAY_PORT', port, 9854),
      podAddresses: read('WHYDNS_POD_IPS', addresses),
      hostAddresses: read('WHYDNS_HOST_IPS', addresses),
    },
    httpPort,
    shareFromNodes: read('WHYDNS_SHARE_CONNECTIONS_FROM_NODES', nodeCountOrOff, SHARE_FROM_NODES),
    settings: {
      ...DEFAULT_SETTINGS,
      outsideName: read('WHYDNS_OUTSIDE_NAME', outsideName, DEFAULT_SETTINGS.outsideName),
      nodeGraceMs: 1000 * read('WHYDNS_NODE_GRACE_SECONDS', graceSeconds, DEFAULT_SETTINGS.nodeGraceMs / 1000),
      hostGraceMs: 1000 * read('WHYDNS_HOST_GRACE_SECONDS', graceSeconds, DEFAULT_SETTINGS.hostGraceMs / 1000),
      publicResolvers: read('WHYDNS_PUBLIC_RESOLVERS', resolvers, []),
      allowedRedirectRanges: read('WHYDNS_ALLOWED_REDIRECT_RANGES', ranges, []),
    },
    logLevel: read('WHYDNS_LOG_LEVEL', logLevel, 'info'),
    notify: urlFile
      ? {
          urlFile,
          format: read('WHYDNS_WEBHOOK_FORMAT', webhookFormat, 'slack'),
          clusterName: read('WHYDNS_CLUSTER_NAME', clusterName, null) ?? undefined,
        }
      : undefined,
  };
}

function isName(name: string, maxLength: number): boolean {
  return name.length <= maxLength && name.split('.').every((label) => LABEL.test(label));
}
