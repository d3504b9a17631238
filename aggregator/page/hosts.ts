// GET /api/v1/hosts: how many hosts fail, and the chains of the worst that match a search.

import { plain } from '../../core/basics/text.ts';
import { soonestCertificate } from '../../core/ingress/certificate-dates.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { byHealth, type Health, inNameOrder, type Tally, tallyOf } from './health.ts';
import { stepsOf } from './host-steps.ts';
import { type HostVerdict, judgeHosts } from './host-verdict.ts';
import type { Step } from './step.ts';

export const MAX_DETAILED_HOSTS = 20;

export interface HostView {
  name: string;
  namespace: string;
  health: Health;
  /** Absent until it has been probed. */
  checkedAt?: string;
  /** The finding that explains its failure, or a harmless remark. */
  problem?: { code: string; summary: string; fix: string };
  /** Why it fails with no finding, or with a muted one. */
  note?: string;
  /** The earliest end among its issued and served certificates. */
  certificateExpiresAt?: string;
  steps: Step[];
}

export interface HostsView {
  /** Of all hosts, whatever the search. */
  tally: Tally;
  matching: number;
  /** Those that match the search by name or namespace, worst first. */
  hosts: HostView[];
}

function viewHost(verdict: HostVerdict, now: number): HostView {
  const { host, health, checkedAt, problem, note, inspection } = verdict;
  const certificate = soonestCertificate(host, inspection?.chain.seen);
  return {
    name: plain(host.name),
    namespace: plain(host.namespace),
    health,
    checkedAt: checkedAt === undefined ? undefined : new Date(checkedAt).toISOString(),
    problem: problem && { code: problem.code, summary: plain(problem.summary), fix: plain(problem.fix) },
    note: note && plain(note),
    certificateExpiresAt: certificate && new Date(certificate.notAfter).toISOString(),
    steps: stepsOf(verdict, now),
  };
}

export function viewHosts(assessment: Assessment, search = ''): HostsView {
  const { inventory, settings, now } = assessment.snapshot;
  const entries = inNameOrder(inventory.hosts)
    .filter(({ namespace }) => !settings.excludedNamespaces.includes(namespace))
    .map(judgeHosts(assessment));
  const exact = ({ host }: HostVerdict): number => +(host.name === search);
  const matching = entries
    .filter(({ host }) => host.name.includes(search) || host.namespace.includes(search))
    .sort((a, b) => exact(b) - exact(a) || byHealth(a, b));
  return {
    tally: tallyOf(entries),
    matching: matching.length,
    hosts: matching.slice(0, MAX_DETAILED_HOSTS).map((verdict) => viewHost(verdict, now)),
  };
}
