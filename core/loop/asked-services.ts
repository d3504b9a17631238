// A sweep judges only the Services that it was asked about, since one that is scaled to zero is normal.
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import type { OpenFinding } from '../findings/tracker.ts';
import { backendTroubles } from '../ingress/backend-trouble.ts';
import { ingressBackendDown } from '../ingress/links/ingress-backend-down.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { meaningsOf, type SweepRequest } from '../plan/focus.ts';
import { blamesClusterDns } from '../services/dns-faults.ts';
import { examineServices, MAX_TARGET_LOOKUPS, type SuspectService } from '../services/examine.ts';
import { deadExternalName } from '../services/external-name.ts';
import { fullNameOf } from '../services/names.ts';
import { noEndpoints } from '../services/no-endpoints.ts';
import { labelOf, NO_ENDPOINTS, NOT_FOUND } from '../services/statement.ts';
import { serviceReadingOf, withBothReadings } from '../services/two-readings.ts';
import { membersOn } from '../topology/topology.ts';
import type { Assessment } from './monitor.ts';
import type { World } from './world.ts';

const NO_SUCH_HOST = ['domain-not-registered', 'host-record-missing'];

export async function examineAsked(world: World, request: SweepRequest): Promise<SuspectService[]> {
  const situation = world.situation();
  const { inventory, topology, settings } = situation;
  const { domain } = topology.dns;
  const isCurrent = inventory.loaded && !inventory.incomplete && inventory.staleSince === undefined;
  if (!world.services || !isCurrent || domain === undefined) return [];
  const named = new Set(request.names.flatMap((name) => meaningsOf(name, situation).services));
  const namespaces = new Set(request.namespaces);
  if (named.size + namespaces.size === 0) return [];

  // A challenge is judged with its host. Asking for that host could also plant a denial in the cache.
  const challenged = inventory.hosts.filter(({ acme }) => acme?.challenge);
  const hostNames = new Set(challenged.map(({ name }) => name));
  const solvers = new Set(challenged.map((host) => `${host.namespace}/${host.acme?.challenge?.solver?.service}`));
  const services = world.services
    .matching((each) => namespaces.has(each.namespace) || named.has(fullNameOf(each, domain)))
    .filter((each) => !settings.excludedNamespaces.includes(each.namespace))
    .filter((each) => !solvers.has(labelOf(each)) && !hostNames.has(each.externalName ?? ''));
  const asker = membersOn(topology, 'pod').find(({ reporting, resolver }) => reporting && resolver?.nameservers[0]);
  const server = asker?.resolver?.nameservers[0];
  return examineServices(services, asker && server ? { ...asker, server, run: world.run } : undefined);
}

function isBlamedBackend(
  service: SuspectService['service'],
  findings: OpenFinding[],
  { index }: Assessment['snapshot'],
): boolean {
  const down = new Set(findings.flatMap(({ code, names = [] }) => (code === ingressBackendDown.code ? names : [])));
  return index.planned('host').some(({ probe, samples }) => {
    const seen = samples.at(-1)?.host;
    if (probe.kind !== 'host' || !seen || !down.has(probe.host.name)) return false;
    return backendTroubles(inspect(probe, seen).chain).some(
      ({ backend }) => backend?.namespace === service.namespace && backend.service === service.name,
    );
  });
}

/** Whether a finding about a host, or about cluster DNS, already tells of this fault. */
function isCovered({ service }: SuspectService, { findings, snapshot, topology }: Assessment): boolean {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  if (topology.dns.service && labelOf(topology.dns.service) === labelOf(service)) return serious.some(blamesClusterDns);
  const blamed = new Set(serious.flatMap(({ names = [] }) => names));
  if (service.externalName !== undefined) return blamed.has(service.externalName);
  if (isBlamedBackend(service, serious, snapshot)) return true;
  const unreachable = new Set(serious.flatMap(({ code, names = [] }) => (code === 'ingress-unreachable' ? names : [])));
  return snapshot.inventory.hosts.some(
    ({ name, sources }) =>
      unreachable.has(name) &&
      sources.some(({ addresses }) => addresses.some((it) => service.loadBalancer.includes(it))),
  );
}

/** It reads only the snapshot and the request, so a saved sweep gives the same again. */
export function withServiceFindings(swept: Assessment, request: SweepRequest | undefined): Assessment {
  const { snapshot, topology, diagnosis } = swept;
  const { inventory, now, suspectServices = [] } = snapshot;
  const { domain } = topology.dns;
  if (domain === undefined || !request) return swept;
  const open = (code: string, statement: Statement): OpenFinding => ({
    ...statement,
    id: `${code}/${statement.subject}`,
    code,
    since: now,
    confirmedAt: now,
  });
  const isService = (namespace: string, name: string): boolean =>
    inventory.services.some((each) => each.name === name && each.namespace === namespace);
  const dnsIsAtFault = swept.findings.some(blamesClusterDns);

  const unsure: string[] = [];
  const added = suspectServices.flatMap((suspect): OpenFinding[] => {
    const { service, target } = suspect;
    const names = [fullNameOf(service, domain)];
    if (isCovered(suspect, swept)) return [];
    if (target === 'absent' && !dnsIsAtFault)
      return [open(NOT_FOUND, { ...deadExternalName(service, domain, isService), names })];
    if (target) unsure.push(...names);
    const lacking = noEndpoints({ service });
    return lacking ? [open(NO_ENDPOINTS, { ...lacking, names })] : [];
  });
  const reason = `It is not known whether the ExternalName leads anywhere: DNS gave no clear reply, or the sweep had over ${MAX_TARGET_LOOKUPS} of them.`;
  const notes = unsure.length > 0 ? [{ check: 'ExternalName Services', reason, nodes: [], names: unsure }] : [];

  const findings = swept.findings.map((finding) => {
    const name = list(finding.names ?? []);
    const isAsked = NO_SUCH_HOST.includes(finding.code) && request.names.includes(name);
    const reading = isAsked ? serviceReadingOf(name, inventory, domain) : undefined;
    return reading ? open(NOT_FOUND, withBothReadings(reading, finding)) : finding;
  });
  return {
    ...swept,
    findings: [...findings, ...added],
    diagnosis: { ...diagnosis, notChecked: [...diagnosis.notChecked, ...notes] },
  };
}
