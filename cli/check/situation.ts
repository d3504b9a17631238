// What stands in for a cluster: one node, one agent, and a plan of the names asked about.

import { familyOf, isDnsName } from '../../core/basics/names.ts';
import type { AgentState } from '../../core/cluster/agent-state.ts';
import type { AcmeInfo } from '../../core/cluster/host-info.ts';
import type { Inventory, NodeInfo } from '../../core/cluster/inventory.ts';
import { agentId, THIS_MACHINE } from '../../core/cluster/origin.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { bareHost } from '../../core/ingress/targets.ts';
import { dnsProbe } from '../../core/kinds/dns.ts';
import type { Situation } from '../../core/loop/world.ts';
import type { DnsServer, HostProbe, Probe } from '../../core/probes/probe.ts';
import type { ResolverConfig } from '../../core/resolvers/resolv-conf.ts';
import { askableSuffixes, outsideQuestion, suffixQuestion } from '../../core/topology/questions.ts';
import { VERSION } from '../../proto/version.ts';
import type { AskedName } from './names.ts';

/** As many as a kubelet writes. */
export const MAX_SUFFIXES = 32;
/** Never contacted: it says whose rules apply. */
const PUBLIC_CA: AcmeInfo = { server: 'https://acme-v02.api.letsencrypt.org/directory', method: 'HTTP-01' };

export interface Setting {
  names: AskedName[];
  acme: boolean;
  resolvConf: string;
  resolver: ResolverConfig;
  server: DnsServer;
  families: HostProbe['families'];
  settings: Settings;
}

function hostProbe({ name, absolute }: AskedName, suffixes: string[], setting: Setting): HostProbe {
  const { acme, server, families, settings } = setting;
  return {
    kind: 'host',
    id: `${agentId(THIS_MACHINE)} host ${name}`,
    ...THIS_MACHINE,
    host: { ...bareHost(name), acme: acme ? PUBLIC_CA : undefined },
    server,
    others: [],
    // A CA knows no search list.
    searchNames: absolute || acme ? [] : suffixes.map((suffix) => `${name}.${suffix}`).filter(isDnsName),
    cachePolicy: 'unless-denied',
    fetches: acme,
    showsDns01: acme,
    families,
    allowedRanges: [],
    stepTimeoutMs: settings.timeoutMs,
  };
}

/** In a pod, the search list begins with NAMESPACE.svc.DOMAIN and svc.DOMAIN. */
function podOf({ search: [first = '', second] }: ResolverConfig): { namespace: string; domain?: string } {
  const [, namespace = '', domain] = /^([^.]+)\.svc\.(.+)$/.exec(first) ?? [];
  return second === `svc.${domain}` ? { namespace, domain } : { namespace: '' };
}

export function standaloneSituation(setting: Setting, now: number): Situation {
  const { resolvConf, resolver, server, settings } = setting;
  const { namespace, domain } = podOf(resolver);
  const suffixes = askableSuffixes(resolver).slice(0, MAX_SUFFIXES);
  const questions = [outsideQuestion(settings.outsideName ?? ''), ...suffixes.map(suffixQuestion)];
  const probes: Probe[] = [
    ...questions.map((question) => dnsProbe(THIS_MACHINE, server, question)),
    ...setting.names.map((asked) => hostProbe(asked, suffixes, setting)),
  ];
  const node: NodeInfo = {
    name: THIS_MACHINE.node,
    labels: {},
    addresses: [],
    podCidrs: [],
    kubeletPort: 0,
    ready: true,
    readySince: 0,
    leaving: false,
  };
  const state: AgentState = {
    ...THIS_MACHINE,
    podUid: '',
    version: VERSION,
    route: 'unknown',
    facts: { resolvConf, hostsFile: '', echoPort: 0, listenErrors: [], relayFull: false },
    reporting: true,
    saidGoodbye: false,
    lastHeardAt: now,
    loopDelayMs: 0,
  };
  const inventory: Inventory = {
    loaded: true,
    gaps: [],
    namespace,
    aggregatorNode: node.name,
    nodes: [node],
    services: [],
    agentPods: [],
    daemonSetProblems: {},
    dnsPods: [],
    hosts: [],
  };
  return {
    now,
    startedAt: now,
    settings,
    inventory,
    agents: [state],
    topology: {
      nodes: new Map([[node.name, node]]),
      members: new Map([[agentId(THIS_MACHINE), { ...THIS_MACHINE, state, resolver, reporting: true }]]),
      dns: { domain, servedDomains: [], replicas: [] },
      family: familyOf(resolver.nameservers[0] ?? ''),
    },
    plan: {
      groups: [probes.map((probe) => ({ probe, everyMs: settings.roundMs, rotating: false }))],
      rotationGapMs: settings.roundMs,
      validUntil: Number.POSITIVE_INFINITY,
    },
  };
}
