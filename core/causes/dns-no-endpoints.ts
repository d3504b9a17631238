import { isLoopback } from '../basics/names.ts';
import { command } from '../basics/shell.ts';
import { list } from '../basics/words.ts';
import type { DnsPod, ServiceInfo } from '../cluster/inventory.ts';
import { isBad, pending, present, read, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { exitsOnStart, loadFlaw } from '../topology/corefile-flaws.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';
import { upstreamsOf } from '../topology/upstreams.ts';

type Why = { reason: string; fix: string };

/** A pod reports a forwarding loop only in its log, which we may not read. The address of its upstream can show the loop. */
function loopingUpstream(scene: Scene, service: ServiceInfo, pods: DnsPod[]): string | undefined {
  return pods
    .filter(({ lastExit }) => lastExit)
    .flatMap(({ name, node }) => upstreamsOf(scene, { pod: name, node }))
    .find((address) => isLoopback(address) || service.clusterIps.includes(address));
}

/** The pods are ready, and the Service leads no UDP query to them. */
function portFlaw({ namespace, name, ports, endpoints }: ServiceInfo): Why | undefined {
  const ready = endpoints.filter((endpoint) => endpoint.ready);
  if (ready.length === 0) return undefined;
  const udp = ports.find(({ port, protocol }) => port === 53 && protocol === 'UDP');
  if (ready.some((endpoint) => endpoint.ports.some((port) => port.name === udp?.name))) return undefined;
  // kubectl apply and edit merge ports by their number, and so confuse the two.
  const how = 'Use kubectl replace or a JSON patch, since a merge confuses the two ports 53.';
  return udp
    ? {
        reason: "its pods are ready, but the targetPort of the Service's UDP port 53 names no UDP port of theirs",
        fix: `Set the targetPort of UDP port 53 in Service ${namespace}/${name} to the pods' UDP port. ${how}`,
      }
    : {
        reason: 'its pods are ready, but the Service has port 53 only for TCP',
        fix: `Add port 53 for UDP to Service ${namespace}/${name}. ${how}`,
      };
}

function explain(scene: Scene, service: ServiceInfo, pods: DnsPod[]): Why {
  const { namespace, name, selector } = service;
  const labels = Object.entries(selector).map((entry) => entry.join('='));
  const said = pods.map(({ problem, lastExit }) => `${problem ?? ''} ${lastExit ?? ''}`).join(' ');
  if (pods.length === 0) {
    return {
      reason: `no pod matches its selector (${labels.join(',') || 'empty'})`,
      fix: `Scale cluster DNS up, or correct the selector of Service ${namespace}/${name}.`,
    };
  }
  if (/OOMKilled/.test(said)) return { reason: 'its pods run out of memory', fix: "Raise the DNS pods' memory limit." };
  const looping = loopingUpstream(scene, service, pods);
  if (looping || /Loop .* detected/i.test(said)) {
    return {
      reason: `its pods exit on a forwarding loop${looping ? `, as their upstream ${looping} is themselves` : ''}`,
      fix: "Forward to a real upstream: in the Corefile, or by pointing the kubelet's resolvConf at a file without a loopback nameserver.",
    };
  }
  const syntax = syntaxOf(scene.inventory, { pod: pods.find(exitsOnStart)?.name });
  const flaw = syntax && loadFlaw(syntax);
  if (flaw) {
    return {
      reason: `its pods exit as they start, and in their Corefile ${flaw}`,
      fix: `Correct that line in the DNS pods' ConfigMap. The exact error is in: ${command`kubectl -n ${namespace} logs ${pods[0]?.name}`}`,
    };
  }
  const reason = pods.some(({ lastExit }) => lastExit) ? 'its pods keep exiting' : 'none of its pods is ready';
  return {
    reason,
    fix: `Read why in the pod's log, and with: ${command`kubectl -n ${namespace} describe pod ${pods[0]?.name}`}`,
  };
}

const describePod = ({ name, ready, problem, lastExit }: DnsPod): string =>
  `pod ${name}: ${ready ? 'ready' : [problem, lastExit].filter(Boolean).join('; ') || 'not ready'}`;

export const dnsNoEndpoints: Cause = {
  code: 'dns-no-endpoints',
  after: ['overlay-broken', 'node-dns-down'],
  basis: 'inventory',
  diagnose(scene) {
    const { service, replicas } = scene.topology.dns;
    const unread = scene.inventory.gaps.map(({ resource }) => resource);
    if (!service || replicas.length > 0 || unread.includes('endpointslices')) return [];
    const claims = read.lostOnTheWayToReplicas(scene, scene.topology.nodes);
    // Some platforms leave an empty Service behind while a resolver on the node does the work.
    const proof = claims.filter((it) => it.probe.kind === 'dns' && it.probe.purpose === 'cluster' && !read.isLapse(it));
    if (proof.length === 0) return [];
    if (!proof.some(isBad)) return pending(claims);

    const pods = scene.inventory.dnsPods.filter(
      ({ labels, terminating }) =>
        !terminating && Object.entries(service.selector).every(([key, value]) => labels[key] === value),
    );
    const flaw = portFlaw(service);
    const { reason, fix } =
      flaw ??
      (unread.includes('DNS pods') || scene.inventory.noSystemRoles
        ? { reason: 'whydns may not read its pods to say why', fix: `Look at the DNS pods in ${service.namespace}.` }
        : explain(scene, service, pods));
    return present(claims, {
      severity: 'critical',
      summary: `Cluster DNS has no ready backend, so pods cannot resolve names: ${reason}.`,
      evidence: [
        `Service ${service.namespace}/${service.name} has no ready endpoint${flaw ? ' for UDP port 53' : ''}`,
        `queries from pods on ${list(proof.map(({ probe }) => probe.node))}: ${read.faults(proof)}`,
        ...pods.slice(0, 3).map(describePod),
      ],
      fix,
    });
  },
};
