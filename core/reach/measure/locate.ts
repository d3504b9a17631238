// Works out from the API's objects what stands behind a name or an address.

import ipaddr from 'ipaddr.js';
import { HttpError } from '../../api/http-error.ts';
import { distinct } from '../../basics/collections.ts';
import { familyOf, isInRange, isUnder } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import type { Endpoint } from '../../cluster/inventory.ts';
import type { Situation } from '../../loop/world.ts';
import { usableEndpoints } from '../../services/backends.ts';
import type { ServiceDirectory, ServiceFacts, ServicePortFacts } from '../../services/facts.ts';
import { labelOf } from '../../services/statement.ts';
import { memberAt, ownsAddress } from '../../topology/topology.ts';
import type { Destination, Protocol, ReachBackend, Way } from '../model/measurement.ts';
import type { ReachRequest } from '../model/request.ts';
import { sampleOf } from './sample.ts';

const MAX_ALIAS_STEPS = 4;
const MAX_LISTED_ENDPOINTS = 1000;
const MAX_ADDRESSES = 8;

export type Place = Omit<ReachBackend, 'direct' | 'control'>;

export interface Located {
  destination: Destination;
  /** A Service's only port brings its own. */
  protocol: Protocol;
  places: Place[];
}

export interface Locator {
  request: ReachRequest;
  node: string;
  /** The caller's own addresses. A program skips an address of a family that it lacks. */
  own: string[];
  situation: Situation;
  services: ServiceDirectory | undefined;
}

interface Named {
  service: ServiceFacts;
  /** The name is that of one pod under it. */
  isPodName: boolean;
}

function serviceNamed({ situation, services }: Locator, fullName: string): Named | undefined {
  const zone = `svc.${situation.topology.dns.domain}`;
  if (!isUnder(fullName, zone)) return undefined;
  const [namespace = '', name = '', ...rest] = fullName
    .slice(0, -zone.length - 1)
    .split('.')
    .reverse();
  const service = services?.named(namespace, name);
  return service && { service, isPodName: rest.length > 0 };
}

function inOwnFamilies<Item>({ own }: Locator, items: Item[], addressOf: (item: Item) => string): Item[] {
  const usable = items.filter((item) => own.some((address) => familyOf(address) === familyOf(addressOf(item))));
  return usable.length > 0 ? usable : items;
}

/** Many network plugins ignore a node's pod range, so it counts only where it holds that node's own pod agent. */
function nodeOfRange({ inventory, topology }: Situation, address?: string): string | undefined {
  return inventory.nodes.find(({ name, podCidrs }) => {
    const agent = memberAt(topology, name, 'pod')?.pod?.addresses ?? [];
    return podCidrs.some(
      (cidr) => isInRange(address ?? agent[0] ?? '', cidr) && agent.some((each) => isInRange(each, cidr)),
    );
  })?.name;
}

function placeOf({ situation }: Locator, address: string, port: number, known?: Endpoint, namespace?: string): Place {
  const host = situation.inventory.nodes.find((node) => ownsAddress(node, address))?.name;
  const node = host ?? known?.node ?? nodeOfRange(situation, address);
  const mayBePod =
    !node && ipaddr.isValid(address) && ipaddr.process(address).range() !== 'unicast' && !nodeOfRange(situation);
  const pod = known?.pod;
  return {
    address,
    port,
    node,
    pod,
    namespace: pod && namespace,
    onHost: host !== undefined,
    mayBePod: mayBePod || undefined,
  };
}

function onlyPort(service: ServiceFacts, protocol: Protocol): ServicePortFacts & { protocol: Protocol } {
  const { ports } = service;
  const [only, second] =
    ports.length === 1 && protocol === 'TCP' ? ports : ports.filter((each) => each.protocol === protocol);
  if (only && !second && (only.protocol === 'TCP' || only.protocol === 'UDP'))
    return { ...only, protocol: only.protocol };
  const has =
    ports.length > 0
      ? list(
          ports.map((each) => `${each.port}/${each.protocol}`),
          8,
        )
      : 'no ports';
  throw new HttpError(
    400,
    `needs a ${protocol} port, as in HOST:PORT. The Service ${labelOf(service)} has ${has}.`,
    'target',
  );
}

function throughService(locator: Locator, service: ServiceFacts, way: Way, addresses: string[]): Located {
  const { request, node } = locator;
  const { port, protocol } =
    request.target.port === undefined
      ? onlyPort(service, request.protocol)
      : { port: request.target.port, protocol: request.protocol };
  const servicePort = service.ports.find(
    (each) => each.protocol === protocol && (way === 'node-port' ? each.nodePort : each.port) === port,
  );
  // No proxy stands behind a headless Service, so nothing maps its port to the pods' own.
  const isDirect = way === 'headless' || way === 'pod-name';
  const usable = isDirect
    ? service.endpoints.filter(({ ready, address }) => (way === 'headless' ? ready : addresses.includes(address)))
    : servicePort
      ? usableEndpoints(service, servicePort, way === 'cluster-ip' ? node : undefined)
      : [];
  const endpoints = inOwnFamilies(locator, usable, ({ address }) => address);
  const sample = sampleOf(endpoints, node);
  const portOf = ({ ports }: Endpoint): number =>
    isDirect ? port : (ports.find(({ name }) => name === servicePort?.name)?.port ?? port);
  const listed = distinct([...sample, ...service.endpoints]).slice(0, MAX_LISTED_ENDPOINTS);
  return {
    protocol,
    destination: {
      way,
      addresses,
      port,
      service: { ...service, endpoints: listed },
      servicePort,
      backendCount: endpoints.length,
    },
    places: sample.map((each) => placeOf(locator, each.address, portOf(each), each, service.namespace)),
  };
}

function byAddress(locator: Locator, addresses: string[], alias?: ServiceFacts): Located {
  const { request, services, situation } = locator;
  const [first = ''] = addresses;
  const hasPort = ({ ports }: ServiceFacts): boolean => ports.some(({ port }) => port === request.target.port);
  const isNode = situation.inventory.nodes.some((node) => ownsAddress(node, first));
  const owners = services?.at(first) ?? [];
  // Some load balancers use the nodes' own addresses, whose other ports are no Service's.
  const owner = owners.find(hasPort) ?? (isNode ? undefined : owners[0]);
  if (owner)
    return throughService(locator, owner, owner.clusterIps.includes(first) ? 'cluster-ip' : 'load-balancer', addresses);

  const port = request.target.port ?? (alias && onlyPort(alias, request.protocol).port);
  if (port === undefined)
    throw new HttpError(400, 'needs a port, as in HOST:PORT, or a scheme such as https://', 'target');
  const published = isNode ? services?.onNodePort(port) : undefined;
  if (published) return throughService(locator, published, 'node-port', addresses);
  const places = addresses.map((address) => {
    const known = isNode ? undefined : services?.endpointAt(address);
    return placeOf(locator, address, port, known?.endpoint, known?.namespace);
  });
  const way = isNode ? 'node' : places[0]?.node ? 'pod' : 'outside';
  return { protocol: request.protocol, destination: { way, addresses, port, backendCount: places.length }, places };
}

/** `foundAs` is the full name that DNS answered for, where the addresses came from there. */
export function locate(locator: Locator, all: string[], foundAs?: string): Located {
  const addresses = inOwnFamilies(locator, distinct(all).sort(), (address) => address).slice(0, MAX_ADDRESSES);
  let named = foundAs ? serviceNamed(locator, foundAs) : undefined;
  const alias = named?.service.type === 'ExternalName' ? named.service : undefined;
  for (let step = 0; named?.service.externalName && step < MAX_ALIAS_STEPS; step++)
    named = serviceNamed(locator, named.service.externalName.replace(/\.$/, ''));
  const way = named?.service.clusterIps[0] ? 'cluster-ip' : named?.isPodName ? 'pod-name' : 'headless';
  const located =
    named && !named.service.externalName
      ? throughService(locator, named.service, way, addresses)
      : byAddress(locator, addresses, alias);
  return { ...located, destination: { ...located.destination, alias: alias && labelOf(alias) } };
}

/** Where the name would lead if cluster DNS answered as the API says. It covers only a Service with an address. */
export function predict(locator: Locator): Located | undefined {
  const { target, pod } = locator.request;
  const { domain } = locator.situation.topology.dns;
  const suffixes = target.absolute ? [] : [`${pod.namespace}.svc.${domain}`, `svc.${domain}`, domain];
  for (const name of [...suffixes.map((suffix) => `${target.host}.${suffix}`), target.host]) {
    const named = serviceNamed(locator, name);
    if (named?.service.clusterIps[0] && !named.isPodName) return locate(locator, named.service.clusterIps, name);
  }
  return undefined;
}
