// GET /api/v1/hosts: how many hosts fail, and the chains of the worst that match a search.

import { plain } from '../../core/basics/text.ts';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import type { Series } from '../../core/evidence/series.ts';
import { type Inspection, inspect } from '../../core/ingress/links/inspect.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { byHealth, byName, type Health, healthOf, type Tally, tallyOf } from './health.ts';
import { type Step, stepsOf } from './host-steps.ts';

export const MAX_DETAILED_HOSTS = 20;

export interface HostView {
  name: string;
  namespace: string;
  health: Health;
  /** Absent until it has been probed. */
  checkedAt?: string;
  /** The cause at its first broken step, or a harmless remark. */
  problem?: { code: string; summary: string; fix: string };
  steps: Step[];
}

export interface HostsView {
  /** Of all hosts, whatever the search. */
  tally: Tally;
  matching: number;
  /** Those that match the search by name or namespace, worst first. */
  hosts: HostView[];
}

interface Entry {
  host: HostInfo;
  series?: Series;
  health: Health;
}

function inspectionOf({ series, health }: Entry): Inspection | undefined {
  const seen = series?.samples.at(-1)?.host;
  return seen && health !== 'unknown' && series?.probe.kind === 'host' ? inspect(series.probe, seen) : undefined;
}

function viewHost(entry: Entry): HostView {
  const { host, series, health } = entry;
  const last = series?.samples.at(-1);
  const inspection = inspectionOf(entry);
  const broken = inspection?.broken;
  return {
    name: plain(host.name),
    namespace: plain(host.namespace),
    health,
    checkedAt: last && new Date(last.at).toISOString(),
    problem: broken && { code: broken.code, summary: plain(broken.summary), fix: plain(broken.fix) },
    steps: stepsOf(host, inspection, health),
  };
}

export function viewHosts(assessment: Assessment, search = ''): HostsView {
  const { inventory, settings, index } = assessment.snapshot;
  const probed = new Map<string, Series>();
  for (const series of index.planned('host'))
    if (series.probe.kind === 'host') probed.set(series.probe.host.name, series);

  const entries = inventory.hosts
    .filter(({ namespace }) => !settings.excludedNamespaces.includes(namespace))
    .map((host): Entry => {
      const series = probed.get(host.name);
      return { host, series, health: series ? healthOf(series, assessment) : 'unknown' };
    });
  const exact = ({ host }: Entry): number => +(host.name === search);
  const matching = entries
    .filter(({ host }) => host.name.includes(search) || host.namespace.includes(search))
    .sort((a, b) => exact(b) - exact(a) || byHealth(a, b) || byName(a.host.name, b.host.name));
  return {
    tally: tallyOf(entries),
    matching: matching.length,
    hosts: matching.slice(0, MAX_DETAILED_HOSTS).map(viewHost),
  };
}
