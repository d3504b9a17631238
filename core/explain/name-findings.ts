// What is wrong with the name or with the pod, where DNS itself works.
import type { Statement } from '../cluster/statement.ts';
import type { Situation, World } from '../loop/world.ts';
import { type Finding, presentFinding } from '../report/report.ts';
import { parseTarget } from '../resolvers/names.ts';
import { isHeadless } from '../services/backends.ts';
import { deadExternalName, lookUpTarget } from '../services/external-name.ts';
import type { ServiceFacts } from '../services/facts.ts';
import { fullNameOf, readingsOf, type ServiceName } from '../services/names.ts';
import { noEndpoints } from '../services/no-endpoints.ts';
import { NO_ENDPOINTS, NOT_FOUND } from '../services/statement.ts';
import type { Asker } from './measure.ts';
import { podNameMissing, serviceMissing } from './not-found.ts';
import { POD_DNS_MISCONFIGURED, podMisconfigured } from './pod-settings.ts';
import { deniedByCluster, fails, type Walked } from './walked.ts';

/** The codes that explain gives by itself, and that no report of continuous probing holds. */
export const NAME_CODES: readonly string[] = [NOT_FOUND, POD_DNS_MISCONFIGURED, NO_ENDPOINTS];

type Told = { code: string; statement: Statement | undefined };

/** The addresses that DNS should give for it. */
function addressesOf({ hostname }: ServiceName, service: ServiceFacts): string[] {
  if (hostname === undefined && !isHeadless(service)) return service.clusterIps;
  // A pod without a hostname goes by its address, written with hyphens.
  return service.endpoints
    .filter((each) => each.ready && [undefined, each.hostname ?? each.address.replace(/[.:]/g, '-')].includes(hostname))
    .map(({ address }) => address);
}

async function judge(walked: Walked, asker: Asker, world: World, situation: Situation): Promise<Told | undefined> {
  const { request, domain, lookups, clusterServers } = walked;
  const { bare, absolute } = parseTarget(request.name);
  const meanings = readingsOf(bare, absolute, request.namespace, domain).flatMap((reading) => {
    const service = world.services?.named(reading.namespace, reading.name);
    return service ? [{ reading, service, addresses: addressesOf(reading, service) }] : [];
  });
  const meant = meanings.find(
    ({ reading, service, addresses }) => addresses.length > 0 || (service.externalName && !reading.hostname),
  );
  const statement = meant && podMisconfigured(walked, { ...meant, full: fullNameOf(meant.reading, domain) });
  if (statement) return { code: POD_DNS_MISCONFIGURED, statement };
  if (!lookups.every(fails)) return undefined;

  if (meant) {
    const { service } = meant;
    const server = walked.nameservers.find((each) => clusterServers.includes(each));
    const wasAnswered = lookups.some(({ steps }) =>
      steps.some(({ outcome }) => outcome !== 'timeout' && outcome !== 'port-unreachable'),
    );
    if (!service.externalName || !server || !wasAnswered || walked.dnsIsAtFault) return undefined;
    const { node, network, run } = asker;
    if ((await lookUpTarget({ node, network, run, server }, service.externalName)) !== 'absent') return undefined;
    const isService = (namespace: string, name: string): boolean => Boolean(world.services?.named(namespace, name));
    return { code: NOT_FOUND, statement: deadExternalName(service, domain, isService) };
  }

  if (!deniedByCluster(walked)) return undefined;
  // orders.shop is more likely the Service orders than a pod of that name under a Service shop.
  const empty = meanings.find(({ reading }) => !reading.hostname) ?? meanings[0];
  const isNamespace = situation.inventory.services.some(({ namespace }) => namespace === bare.split('.')[1]);
  if (!empty || (empty.reading.hostname && bare.split('.').length === 2 && isNamespace && !/-\d+\./.test(bare)))
    return { code: NOT_FOUND, statement: serviceMissing(walked, situation) };
  const { reading, service } = empty;
  const lacking = isHeadless(service) ? noEndpoints({ service }) : undefined;
  if (lacking || !reading.hostname) return { code: NO_ENDPOINTS, statement: lacking };
  return { code: NOT_FOUND, statement: podNameMissing(reading, service, situation.inventory.services) };
}

/** At most one. It gives none while the list of Services may be wrong. */
export async function nameFindings(walked: Walked, asker: Asker, world: World): Promise<Finding[]> {
  const situation = world.situation();
  const { inventory, now } = situation;
  if (!world.services || !inventory.loaded || inventory.incomplete || inventory.staleSince !== undefined) return [];
  const { code, statement } = (await judge(walked, asker, world, situation)) ?? {};
  if (!code || !statement) return [];
  const { bare } = parseTarget(walked.request.name);
  const id = `${code}/${statement.subject}`;
  // Someone asked about this very name, so a mute does not apply.
  const unmuted = { ...situation, settings: { ...situation.settings, mutes: [] } };
  return [presentFinding({ names: [bare], ...statement, id, code, since: now, confirmedAt: now }, unmuted)];
}
