// What in a Corefile can explain a failure. CoreDNS may be built with any plugin, so most of these prove nothing alone.
import { isLoopback } from '../basics/names.ts';
import type { DnsPod } from '../cluster/inventory.ts';
import type { DnsServer, Question } from '../probes/probe.ts';
import { cite } from './corefile-outline.ts';
import {
  argumentsOf,
  blockFor,
  blocksOn,
  covers,
  fallsThrough,
  forwardFor,
  kubernetesFor,
  named,
} from './corefile-routes.ts';
import type { Entry, Syntax } from './corefile-syntax.ts';

/** The plugins of the official builds that answer no query for an outside name. */
const PASSIVE = `acl any autopath bind bufsize cache cancel chaos debug dns64 dnssec dnstap errors geoip header health
  k8s_external kubernetes loadbalance local log loop metadata minimal multisocket nsid pprof prometheus ready reload
  root timeouts tls trace transfer tsig hosts template forward`.split(/\s+/);
const OFFICIAL = new Set([
  ...PASSIVE,
  ...`auto azure clouddns erratic etcd file grpc grpc_server https https3 import nomad on proxyproto quic rewrite
  route53 secondary sign view whoami`.split(/\s+/),
]);

const LONGEST_TYPO = 2;
// The kubelet takes up to 90 s to deliver a ConfigMap, and CoreDNS looks at the file every 30 s.
export const RELOAD_MS = 120_000;

/** Whether the two differ in one short stretch, as after a slip of the finger. */
export function isNearMiss(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a[start] === b[start]) start++;
  let end = 0;
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  return Math.max(a.length, b.length) - start - end <= LONGEST_TYPO;
}

/** Each is a clause that can follow a colon. */
type Flaw = string | undefined;

/** Imported files cannot be read. One at the top may add blocks, and one in a block may add plugins. */
const importsBlocks = ({ blocks }: Syntax): boolean => blocks.some(({ words }) => words[0] === 'import');

export const unclosedBlock = ({ unclosed }: Syntax): Flaw =>
  unclosed && `the brace on ${cite(unclosed, true)} is never closed`;

const unknownPlugins = ({ blocks }: Syntax): Entry[] =>
  blocks.flatMap(({ inner }) => inner).filter(({ words: [name = ''] }) => !OFFICIAL.has(name) && !name.startsWith('{'));

/** Unlike any other unknown name, a slip of the finger is unlikely to be a plugin of a custom build. */
export const misspeltPlugin = (syntax: Syntax): Entry | undefined =>
  unknownPlugins(syntax).find(({ words: [name = ''] }) => [...OFFICIAL].some((known) => isNearMiss(name, known)));

export function loadFlaw(syntax: Syntax): Flaw {
  const unknown = misspeltPlugin(syntax) ?? unknownPlugins(syntax)[0];
  return unclosedBlock(syntax) ?? (unknown && `${cite(unknown)} names no plugin of the official CoreDNS`);
}

/** CoreDNS exits with code 1 on a Corefile that it cannot load, and on a few other errors. */
export const exitsOnStart = ({ ready, terminating, lastExit }: DnsPod): boolean =>
  !ready && !terminating && /exit code 1\b/.test(lastExit ?? '');

/** Why a replica would take no query at the address and port that its Service uses. */
export function listenFlaw(syntax: Syntax, { port }: DnsServer): Flaw {
  const blocks = blocksOn(syntax, port);
  const [first] = syntax.blocks;
  // A block's port may come from the environment.
  const isOpaque = importsBlocks(syntax) || syntax.blocks.some(({ words }) => words.some((key) => key.includes('{')));
  if (!first || isOpaque) return undefined;
  if (blocks.length === 0) return `no block listens on port ${port}, which the Service uses; see ${cite(first, true)}`;
  const isInward = (bind: Entry): boolean => argumentsOf(bind).every((each) => each === 'lo' || isLoopback(each));
  const binds = blocks.map((block) => named(block, 'bind'));
  const bind = binds.every((each) => each[0] && each.every(isInward)) ? binds[0]?.[0] : undefined;
  return bind && `${cite(bind)} makes it listen only inside its own pod`;
}

/** A plugin that runs before `kubernetes` and `forward`, and never passes this name on. */
function swallower(block: Entry, { name, type }: Question): Flaw {
  const hosts = named(block, 'hosts').find((it) => covers(it.words.slice(2), name) && !fallsThrough(it, name));
  if (hosts) return `${cite(hosts)} has no fallthrough, so names that it does not list get no further`;
  const template = named(block, 'template').find((it) => {
    const [, , asked = 'ANY', ...zones] = it.words;
    const passesOn = named(it, 'match').length > 0 && fallsThrough(it, name);
    return [type, 'ANY'].includes(asked.toUpperCase()) && covers(zones, name) && !passesOn;
  });
  return template && `${cite(template)} takes the query, so it gets no further`;
}

/** Why the name would never reach the kubernetes plugin. */
export function clusterNameFlaw(syntax: Syntax, { port }: DnsServer, question: Question, domain: string): Flaw {
  const block = blockFor(syntax, port, question.name);
  if (!block) return blocksOn(syntax, port)[0] && !importsBlocks(syntax) ? `no block serves ${domain}` : undefined;
  if (kubernetesFor(block, question.name)) return swallower(block, question);
  const [other] = named(block, 'kubernetes');
  if (other) return `${cite(other)} does not name ${domain}, which pods use`;
  // Another block may serve the domain on a port of its own, and this one may forward there.
  const isElsewhere = syntax.blocks.some(
    (each) => kubernetesFor(each, question.name) && !blocksOn(syntax, port).includes(each),
  );
  if (isElsewhere || named(block, 'import')[0]) return undefined;
  return `the block on ${cite(block, true)} gets the queries for ${domain}, and has no kubernetes plugin`;
}

/** Why no plugin would send this name anywhere. */
export function unforwardedFlaw(syntax: Syntax, { port }: DnsServer, name: string): Flaw {
  const block = blockFor(syntax, port, name);
  if (!block) return blocksOn(syntax, port)[0] && !importsBlocks(syntax) ? 'no block serves outside names' : undefined;
  const mayResolve = forwardFor(block, name) || block.inner.some(({ words }) => !PASSIVE.includes(words[0] ?? ''));
  return mayResolve ? undefined : `the block on ${cite(block, true)} has no forward line for outside names`;
}

/** Why an outside name would never be forwarded. */
export function outsideNameFlaw(syntax: Syntax, server: DnsServer, question: Question): Flaw {
  const block = blockFor(syntax, server.port, question.name);
  return (block && swallower(block, question)) ?? unforwardedFlaw(syntax, server, question.name);
}

/** The lines that can change or refuse the answer for a cluster name. */
export function meddlers(syntax: Syntax, { port }: DnsServer, { name }: Question): string[] {
  const block = blockFor(syntax, port, name);
  if (!block) return [];
  const plugins = ['acl', 'rewrite', 'template', 'hosts', 'view', 'import'].flatMap((each) => named(block, each));
  const options = named(block, 'kubernetes').flatMap((plugin) =>
    ['namespaces', 'labels', 'namespace_labels'].flatMap((each) => named(plugin, each)),
  );
  return [...plugins, ...options].sort((a, b) => a.line - b.line).map((each) => cite(each));
}
