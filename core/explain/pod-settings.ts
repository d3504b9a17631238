// Which of a pod's own fields hides a Service from it, or puts something else in its place.
import { distinct } from '../basics/collections.ts';
import { isLoopback } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { parseTarget } from '../resolvers/names.ts';
import { parseResolvConf } from '../resolvers/resolv-conf.ts';
import type { ServiceFacts } from '../services/facts.ts';
import { labelOf } from '../services/statement.ts';
import type { ExplainedLookup } from './explanation.ts';
import { templateOf } from './pod-files.ts';
import { fails, isDenial, type Walked } from './walked.ts';

export const POD_DNS_MISCONFIGURED = 'pod-dns-misconfigured';

/** What an ordinary pod of that namespace gets for the name. */
export interface Meant {
  service: ServiceFacts;
  full: string;
  addresses: string[];
}

interface Flaw {
  field: string;
  /** Goes after the field. */
  because: string;
  fix: string;
}

function aliasFlaw({ request, lookups }: Walked, { service, addresses }: Meant): Flaw | undefined {
  const { bare } = parseTarget(request.name);
  const got = lookups.flatMap((lookup) => (lookup.fromHostsFile ? lookup.addresses : []));
  const own = [...addresses, ...service.loadBalancer, ...service.externalIps];
  const strays = request.hostAliases
    .filter(({ hostnames }) => hostnames.some((each) => parseTarget(each.toLowerCase()).bare === bare))
    .map(({ ip }) => ip)
    .filter((ip) => got.includes(ip) && !own.includes(ip));
  if (strays.length === 0) return undefined;
  const sidecar = strays.every(isLoopback) ? ', unless a proxy inside the pod is meant to take this traffic' : '';
  return {
    field: 'hostAliases',
    because: `gives the name the address ${list(strays)}, and the hosts file is read before DNS`,
    fix: `Remove ${bare} from spec.hostAliases in the pod's template${sidecar}.`,
  };
}

function policyFlaw({ request: { dnsPolicy, hostNetwork }, nameservers }: Walked): Flaw {
  const resolver = `the node's resolver (${list(nameservers)}) and search list in place of the cluster's`;
  const fix = `Set spec.dnsPolicy to ${hostNetwork ? 'ClusterFirstWithHostNet' : 'ClusterFirst'} in the pod's template.`;
  const because =
    dnsPolicy === 'Default'
      ? `is Default, which gives it ${resolver}`
      : `is ClusterFirst, which with hostNetwork: true gives it ${resolver}`;
  return { field: 'dnsPolicy', because, fix };
}

function nameserverFlaw({ request, nameservers, clusterServers }: Walked): Flaw {
  const strangers = list(nameservers.filter((server) => !clusterServers.includes(server)));
  const isNone = request.dnsPolicy === 'None';
  return {
    field: 'dnsConfig.nameservers',
    because: `${isNone ? 'with dnsPolicy None ' : ''}sends its queries to ${strangers}, which does not answer for the cluster's names`,
    fix: isNone
      ? `Set spec.dnsPolicy to ClusterFirst in the pod's template. Or list only cluster DNS (${clusterServers[0]}) in spec.dnsConfig.nameservers, and the cluster's domains in spec.dnsConfig.searches.`
      : `Remove ${strangers} from spec.dnsConfig.nameservers in the pod's template. To resolve other zones, have cluster DNS forward them.`,
  };
}

/** The resolver never asked for the Service's full name. */
function searchFlaw({ request, resolvConf }: Walked, lookup: ExplainedLookup, full: string): Flaw | undefined {
  const { bare, dots } = parseTarget(request.name);
  const { search, ndots, droppedLines } = parseResolvConf(resolvConf, lookup.resolver);
  const { searches, options } = request.dnsConfig;
  const useFull = `Or have the caller use the full name ${full}.`;
  const suffix = full.slice(bare.length + 1);
  if (searches.length > 0 && droppedLines.some((line) => line.startsWith('search')))
    return {
      field: 'dnsConfig.searches',
      because: `makes the search line so long that ${lookup.resolver} ignores it`,
      fix: `Shorten spec.dnsConfig.searches in the pod's template. ${useFull}`,
    };
  if (request.dnsPolicy === 'None' && suffix && !search.includes(suffix))
    return {
      field: 'dnsConfig.searches',
      because: `lacks ${suffix}, and with dnsPolicy None nothing else adds it`,
      fix: `Add ${suffix} to spec.dnsConfig.searches in the pod's template. ${useFull}`,
    };
  const setsNdots = request.dnsPolicy === 'None' || options.some(({ name }) => name === 'ndots');
  if (!setsNdots || dots < ndots || !suffix) return undefined;
  return {
    field: 'dnsConfig.options',
    because: `leaves ndots at ${ndots}, so the name is ${lookup.result === 'found' ? 'first tried as it is, and an outside record answers' : 'tried only as it is, without the search list'}`,
    fix: `Set ndots to at least ${dots + 1} in spec.dnsConfig.options of the pod's template. ${useFull}`,
  };
}

function flawOf(walked: Walked, lookup: ExplainedLookup, { full }: Meant): Flaw | undefined {
  const { request, nameservers, clusterServers } = walked;
  const asked = lookup.steps.filter(({ name }) => name === full);
  const isCluster = (server: string): boolean => clusterServers.includes(server);
  const missed = lookup.result === 'found' && !lookup.fromHostsFile && asked.length === 0;
  if (!fails(lookup) && !missed) return undefined;

  if (!nameservers.some(isCluster)) {
    // Such a pod may mean a name of the node's own domain.
    if (missed) return undefined;
    // A resolver of its own may forward to cluster DNS, and then fails along with that.
    if (walked.dnsIsAtFault && asked.length > 0 && !asked.some(({ outcome }) => isDenial(outcome))) return undefined;
    if (asked.some(({ outcome }) => outcome === 'cname-only')) return undefined;
    if (templateOf(request) === 'host') return policyFlaw(walked);
    return request.dnsPolicy === 'None' ? nameserverFlaw(walked) : undefined;
  }
  const deniedByStranger = asked.some(({ server, outcome }) => !isCluster(server) && isDenial(outcome));
  // The stranger was asked only because cluster DNS failed.
  const clusterFailed = asked.some(
    ({ server, outcome }) => isCluster(server) && outcome !== 'addresses' && outcome !== 'nodata',
  );
  if (deniedByStranger && !clusterFailed && !walked.dnsIsAtFault)
    return templateOf(request) === 'host' ? policyFlaw(walked) : nameserverFlaw(walked);
  if (asked.length > 0 || lookup.result === 'try-again') return undefined;
  return templateOf(request) === 'host' && !missed ? policyFlaw(walked) : searchFlaw(walked, lookup, full);
}

export function podMisconfigured(walked: Walked, meant: Meant): Statement | undefined {
  const { request, lookups } = walked;
  const alias = aliasFlaw(walked, meant);
  const flawed = lookups.flatMap((lookup) => {
    const flaw = lookup.fromHostsFile ? alias : flawOf(walked, lookup, meant);
    return flaw ? [{ ...flaw, resolver: lookup.resolver }] : [];
  });
  const [first] = flawed;
  if (!first) return undefined;
  const only = flawed.length < lookups.length ? ` under ${list(flawed.map(({ resolver }) => resolver))}` : '';
  const gets = meant.service.externalName ?? list(meant.addresses);
  return {
    severity: 'warning',
    subject: `${request.namespace}/${first.field}`,
    tenant: { namespace: request.namespace },
    summary: `${request.name} does not lead this pod to the Service ${labelOf(meant.service)}${only}, because its ${first.field} ${first.because}.`,
    evidence: distinct([
      `for an ordinary pod in ${request.namespace}, the name means ${meant.full} (${gets})`,
      ...flawed.map(({ field, because }) => (field === first.field ? undefined : `also, its ${field} ${because}`)),
    ]),
    fix: distinct(flawed.map(({ fix }) => fix)).join(' '),
  };
}
