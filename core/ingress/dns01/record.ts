// Which DNS-01 record a probe looks for.

import type { HostProbe } from '../../probes/probe.ts';
import { registryOf } from '../public-ca.ts';
import { startZonesOf } from '../targets.ts';

const RECORD_PREFIX = '_acme-challenge.';

/** A wildcard is proved at its base name. */
export function recordNameOf(host: string): string {
  return RECORD_PREFIX + host.replace(/^\*\./, '');
}

/** Undefined where the probe does not replay the check. */
export function soughtRecord({ host, showsDns01 }: HostProbe): string | undefined {
  return host.acme?.dns01?.record ?? (showsDns01 ? recordNameOf(host.name) : undefined);
}

/**
 * The zones that a cache may be asked for on the way to the record. They leave out the name that is proved, unless it is
 * the domain itself: it need not exist, and a cached denial of it would cover the record too.
 */
export function zonesAbove(record: string): { startZones: string[]; domain: string } {
  const name = record.slice(RECORD_PREFIX.length);
  const registry = registryOf(name);
  const domain = registry?.domain ?? name.split('.').slice(-2).join('.');
  return { startZones: registry || name !== domain ? startZonesOf(name) : [], domain };
}
