import { distinct } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { command } from '../basics/shell.ts';
import { list } from '../basics/words.ts';
import { connectProbe, type DnsProbe, type LookupProbe, server } from '../kinds/index.ts';
import type { Scene } from '../readings/index.ts';
import { anyOf, excused, isBad, isGood, isUnknown, pending, present, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath } from '../reasoning/index.ts';
import { blockFor, fallsThrough, kubernetesFor } from '../topology/corefile-routes.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';
import { apiService } from '../topology/known-services.ts';

const REPLICAS_ASKED = 8;

/** Such a replica passes a missing name on to its upstream, whose error says nothing about the API. */
function passesOn(scene: Scene, { server: replica, name }: DnsProbe): boolean {
  const syntax = syntaxOf(scene.inventory, replica);
  const block = syntax && blockFor(syntax, replica.port, name);
  const plugin = block && kubernetesFor(block, name);
  return plugin !== undefined && fallsThrough(plugin, name);
}

function fixFor(scene: Scene, pod: string | undefined): string {
  const log = `Read the log with: ${command`kubectl -n ${scene.topology.dns.service?.namespace} logs ${pod}`}`;
  if (scene.inventory.staleSince !== undefined)
    return `whydns cannot read the API either, so restore the API server first. ${log}`;
  return `If the DNS pod's log says "forbidden", let the DNS pods' service account list and watch Services, Namespaces and EndpointSlices. Otherwise check its token, any NetworkPolicy on the DNS pods, and the kubernetes plugin's endpoint. ${log}`;
}

export const dnsApiDisconnected: Cause = {
  code: 'dns-api-disconnected',
  after: ['apiserver-unreachable', 'dns-no-endpoints', 'dns-replica-stale', 'dns-upstream-timeout'],
  // A new replica in a large cluster takes a few seconds to read the API.
  holdRounds: 2,
  diagnose(scene) {
    const { domain = '', replicas } = scene.topology.dns;
    const errors = read.lookupFailures(scene).filter(({ probe, fault, host }) => {
      const asked = probe.kind === 'dns' ? probe.name : (host?.pod?.name ?? '');
      return fault === 'servfail' && isUnder(asked, domain) && read.replicasBehind(scene, probe).length > 0;
    });
    const [first] = read.longestFirst(errors);
    if (!first) return [];

    // Until CoreDNS has read everything once, it cannot know that a name is missing, and says SERVFAIL.
    const failing = new Set(errors.map(({ probe }) => probe.server.address));
    const replies = read
      .queries(scene, 'absent')
      .sort((a, b) => +failing.has(b.server.address) - +failing.has(a.server.address))
      .slice(0, REPLICAS_ASKED)
      .filter((probe) => !passesOn(scene, probe))
      .map((probe) => ({ ...read.control(scene, probe, first), probe }));
    const unsynced = replies.filter((reply) => isBad(reply) && reply.fault === 'servfail');
    const [one] = unsynced;
    if (!one) return replies.some(isUnknown) ? pending(errors) : [];

    // Replicas beyond those that were asked go with them, if they fail too.
    const isUnsynced = ({ server: { address } }: Pick<LookupProbe, 'server'>): boolean =>
      failing.has(address) && !replies.some((reply) => reply.probe.server.address === address && isGood(reply));
    const affected = replicas.filter((replica) => isUnsynced({ server: replica }));
    const nodes = distinct(affected.map(({ node }) => node)).sort();
    const api = apiService(scene.inventory);
    const ways = unsynced.map(({ probe }) => read.control(scene, api && connectProbe(probe, api, 'api'), first));
    const way = anyOf(ways);
    if (isUnknown(way) || replies.some(isUnknown)) return pending(errors);
    if (isBad(way) && !read.isApiUnsettled(scene)) {
      const reason = 'They have not read the API, and no pod on their nodes can connect to it.';
      return excused(errors, { check: "the DNS replicas' rights", reason, nodes });
    }

    const existing = read.latest(scene, clusterNameOnSamePath(scene, one.probe), first);
    const effect = isGood(existing)
      ? 'Missing cluster names and headless Services can get SERVFAIL, which ends the search of musl (Alpine) before it tries an outside name'
      : 'Service names get SERVFAIL';
    const isAll = affected.length === replicas.length;
    return present(errors, {
      severity: 'critical',
      nodes: isAll ? [] : nodes,
      summary: `${isAll ? "Cluster DNS's replicas are" : `DNS ${list(affected.map(server))} ${affected.length === 1 ? 'is' : 'are'}`} Ready without ever having read all that ${isAll || affected.length > 1 ? 'they need' : 'it needs'} from the Kubernetes API. ${effect}.`,
      evidence: [
        `a missing name under ${one.probe.name}, at ${list(affected.map(server))}: ${read.tally(unsynced)} (SERVFAIL, where NXDOMAIN is due)`,
        `the API's own Service name, at ${server(one.probe.server)}: ${existing.line()}`,
        `connections to the API from other pods on the same nodes: ${way.line()}`,
      ],
      fix: fixFor(scene, one.probe.server.pod),
    });
  },
};
