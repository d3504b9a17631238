// What the health ports of the nodes' Service proxies show.
import { least } from '../../basics/collections.ts';
import type { ServiceInfo } from '../../cluster/inventory.ts';
import { canRun } from '../../evidence/runnable.ts';
import { type Failure, isPassing, LEDGER, planned, type Scene, SERIES } from '../base/scene.ts';

/** Whether this node is known to run a proxy with a health port. Many network plugins replace kube-proxy, and have none. */
export function hasProxy(scene: Scene): (failure: Failure) => boolean {
  const planning = planned(scene, 'health');
  function make(): boolean {
    const all = planning.filter(({ probe }) => canRun(probe, scene.topology));
    return all.filter(isPassing).length * 2 > all.length;
  }
  const mostHaveOne = (): boolean => scene[LEDGER].shared.one({ key: 'proxies', inputs: [planning], make });
  return ({ fault, [SERIES]: { lastOkAt } }) =>
    fault === 'hung' || fault === 'unhealthy' || lastOkAt !== undefined || mostHaveOne();
}

export const wasSeenHealthy = (failure: Failure): boolean => failure[SERIES].lastOkAt !== undefined;

const touchedAt = ({ changedAt, backendsChangedAt = 0 }: ServiceInfo): number => Math.max(changedAt, backendsChangedAt);

/** The Services that have changed since the first of these proxies stopped answering, newest first. If it never has, that is all. */
export function missedServices(scene: Scene, failures: Failure[]): ServiceInfo[] {
  const answeredAt = least(failures.map((failure) => failure[SERIES].lastOkAt ?? Number.NEGATIVE_INFINITY));
  return scene.inventory.services
    .filter((service) => service.clusterIps.length > 0 && touchedAt(service) > answeredAt)
    .sort((a, b) => touchedAt(b) - touchedAt(a));
}
