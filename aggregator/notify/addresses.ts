// Finds the receiver without cluster DNS, and goes on finding it while the upstream is down too.
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import type { ServiceInfo } from '../../core/cluster/inventory.ts';

export interface Addresses {
  /** Gives the last good addresses at once, if there are any, and looks for newer ones meanwhile. */
  of(host: string): Promise<string[]>;
}

/** The pod has its node's resolv.conf, so this does not ask cluster DNS. */
const askNodesResolver = async (host: string): Promise<string[]> =>
  (await lookup(host, { all: true })).map(({ address }) => address);

/** The node's resolver knows no Service, so their addresses come from the API. */
function ofService(host: string, services: ServiceInfo[]): string[] {
  // Any other form may be an outside name, which a tenant must not capture with a namespace called "com".
  const [, name, namespace] = /^([^.]+)\.([^.]+)\.svc(?:\.cluster\.local)?\.?$/.exec(host) ?? [];
  const service = services.find((each) => each.name === name && each.namespace === namespace);
  if (!service) return [];
  const ready = service.endpoints.flatMap(({ address, ready }) => (ready ? address : []));
  return service.clusterIps.length > 0 ? service.clusterIps : ready;
}

export function createAddresses(services: () => ServiceInfo[], resolve = askNodesResolver): Addresses {
  let known: { host: string; addresses?: string[]; asking?: Promise<string[]> } = { host: '' };
  return {
    async of(host) {
      if (isIP(host)) return [host];
      const inCluster = ofService(host, services());
      if (inCluster.length > 0) return inCluster;
      if (known.host !== host) known = { host };
      const entry = known;
      entry.asking ??= resolve(host)
        .then((addresses) => {
          entry.addresses = addresses;
          return addresses;
        })
        .catch(() => entry.addresses ?? [])
        .finally(() => {
          entry.asking = undefined;
        });
      return entry.addresses ?? entry.asking;
    },
  };
}
