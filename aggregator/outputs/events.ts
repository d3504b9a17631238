// Tells the objects concerned when a finding opens and clears.

import type { ObjectRef } from '../../core/cluster/host-info.ts';
import type { ServiceInfo } from '../../core/cluster/inventory.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Finding } from '../../core/report/report.ts';
import { serviceName } from '../../core/topology/questions.ts';
import type { Cluster, ClusterEvent } from '../contracts/cluster.ts';

const OBJECTS_PER_FINDING = 5;
// A fault that comes and goes is told of this often.
const REPEAT_AFTER_MS = 300_000;
const BURST = 25;
const REFILL_MS = 2000;
const MAX_REMEMBERED = 10_000;
// These concern whydns or the nodes, not cluster DNS's Service.
const NOT_ABOUT_DNS = ['config-invalid', 'target-unreachable'];

function serviceRef({ namespace, name, uid = '' }: ServiceInfo): ObjectRef {
  return { apiVersion: 'v1', kind: 'Service', namespace, name, uid };
}

function objectsConcerned(finding: Finding, { snapshot, topology }: Assessment): ObjectRef[] {
  if (finding.objects) return finding.objects;
  // As the kubelet does, which is how `kubectl describe node` finds them.
  if (finding.nodes.length > 0)
    return finding.nodes.map((name) => ({ apiVersion: 'v1', kind: 'Node', namespace: '', name, uid: name }));
  const { services, namespace } = snapshot.inventory;
  const names = new Set(finding.names);
  const named = services.filter((service) => names.has(serviceName(service, topology.dns.domain ?? '')));
  if (named.length > 0) return named.map(serviceRef);
  const fallback = NOT_ABOUT_DNS.includes(finding.code)
    ? services.find((service) => service.namespace === namespace && service.name === 'whydns')
    : topology.dns.service;
  return fallback ? [serviceRef(fallback)] : [];
}

/** overlay-broken gives OverlayBroken. */
function eventReason(code: string): string {
  return code.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export interface EventWriter {
  /** Call with the findings above info that are open now. */
  update(findings: Finding[], assessment: Assessment): void;
}

/** `alreadyTold` are the findings that were open before a restart. */
export function createEventWriter(cluster: Pick<Cluster, 'recordEvent'>, alreadyTold: string[]): EventWriter {
  // Where each open finding was told of, so that the same objects hear when it clears.
  const told = new Map<string, { finding: Finding; objects: ObjectRef[] }>();
  const lastToldAt = new Map<string, number>();
  const inherited = new Set(alreadyTold);
  let bucket = { tokens: BURST, at: 0 };

  /** All or nothing. What is held back is tried again on a later update. */
  function send(objects: ObjectRef[], event: Omit<ClusterEvent, 'regarding'>, now: number): boolean {
    bucket = { tokens: Math.min(BURST, bucket.tokens + (now - bucket.at) / REFILL_MS), at: now };
    if (bucket.tokens < objects.length) return false;
    bucket.tokens -= objects.length;
    for (const regarding of objects) void cluster.recordEvent({ ...event, regarding });
    return true;
  }

  return {
    update(findings, assessment) {
      const { now, inventory } = assessment.snapshot;
      if (!inventory.loaded) return;
      const open = new Set(assessment.findings.map(({ id }) => id));
      for (const [id, { finding, objects }] of told) {
        if (open.has(id)) continue;
        const note = `Cleared: ${finding.summary}`;
        if (send(objects, { type: 'Normal', reason: `${eventReason(finding.code)}Cleared`, note }, now))
          told.delete(id);
      }
      // Only those that are above info at the first look: a muted one may never have been told of.
      for (const finding of findings.filter(({ id }) => inherited.has(id)))
        told.set(finding.id, { finding, objects: objectsConcerned(finding, assessment).slice(0, OBJECTS_PER_FINDING) });
      inherited.clear();
      if (lastToldAt.size > MAX_REMEMBERED) lastToldAt.clear();
      for (const finding of findings) {
        const key = `${finding.id} ${finding.nodes[0]}`;
        if (told.has(finding.id) || now - (lastToldAt.get(key) ?? Number.NEGATIVE_INFINITY) < REPEAT_AFTER_MS) continue;
        const objects = objectsConcerned(finding, assessment).slice(0, OBJECTS_PER_FINDING);
        const event = {
          type: 'Warning',
          reason: eventReason(finding.code),
          note: `${finding.summary} Fix: ${finding.fix}`,
        } as const;
        if (!send(objects, event, now)) break;
        told.set(finding.id, { finding, objects });
        lastToldAt.set(key, now);
      }
    },
  };
}
