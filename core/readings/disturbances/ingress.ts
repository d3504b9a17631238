import { addTo, distinct, memoized } from '../../basics/collections.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { certificateGapOf } from '../../ingress/certificates/gaps.ts';
import { type Chain, isDefinite } from '../../ingress/chain.ts';
import { dns01Gap } from '../../ingress/dns01/gaps.ts';
import { inspect } from '../../ingress/links/inspect.ts';
import { LOOPBACK_REASON, leadsToLoopback } from '../../ingress/loopback.ts';
import { pageGaps } from '../../ingress/pages.ts';
import { requestGaps } from '../../ingress/request-gaps.ts';
import { usesHttp01 } from '../../ingress/targets.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { failuresOf } from '../base/failures.ts';
import { LAST, LEDGER, planned } from '../base/scene.ts';
import { excused, remark } from '../base/verdict.ts';
import type { Disturbance } from './disturbance.ts';

// A note may quote what a request met, so there can be many.
const MAX_NOTES = 50;

/** An address, a record and a certificate each take their time. */
export const ingressHostIsNew: Disturbance = {
  voids(scene) {
    const claims = failuresOf(scene, 'host').filter(
      ({ probe, [LAST]: last }) => !scene[LEDGER].sweep && last.at < probe.host.changedAt + scene.settings.hostGraceMs,
    );
    const names = claims.map(({ probe }) => probe.host.name);
    const reason = 'They do not work yet, within the grace period. A sweep says why now.';
    return excused(claims, { check: 'new or changed hosts', reason, names });
  },
};

function gapsOf(chain: Chain, passed: boolean): string[] {
  if (leadsToLoopback(chain)) return [LOOPBACK_REASON];
  const { host, seen, attempts, live } = chain;
  const unsure = attempts.find(({ verdict }) => verdict.result === 'unknown')?.verdict;
  const skipped = seen.pod?.addresses.some((address) => !chain.attemptAt(address)) && chain.probe.fetches;
  return distinct([
    seen.authority && !isDefinite(seen.authority)
      ? `Their authoritative servers are out of reach, so ${seen.pod ? 'a cached or private answer cannot be told from the public one' : 'they are left alone until the grace period ends'}.`
      : undefined,
    skipped
      ? `Some of their addresses were not tried, such as those of a family that ${isFromHere(chain.probe) ? 'this machine lacks' : 'pods lack'}.`
      : undefined,
    unsure?.result === 'unknown'
      ? `${usesHttp01(host) ? 'The request for the challenge path' : 'A request for them'} ${unsure.why}.`
      : undefined,
    ...requestGaps(chain, passed),
    ...pageGaps(chain, passed),
    passed ? dns01Gap(chain) : undefined,
    passed && live
      ? 'Nothing seen from inside stops the challenge. That cannot show that it will pass, as the CA looks from outside.'
      : undefined,
    passed ? certificateGapOf(chain) : undefined,
  ]);
}

// Thousands of hosts are looked at on every tick, and each is probed anew only once in many minutes.
const GAPS = {
  passed: memoized((chain: Chain) => gapsOf(chain, true)),
  failed: memoized((chain: Chain) => gapsOf(chain, false)),
};

/** It claims no failure, and only says what the probes of ingress hosts could not show. */
export const ingressBlindSpots: Disturbance = {
  voids(scene) {
    const hosts = new Map<string, string[]>();
    for (const { probe, samples } of planned(scene, 'host')) {
      const last = samples.at(-1);
      if (!last?.host) continue;
      for (const gap of GAPS[last.fault ? 'failed' : 'passed'](inspect(probe, last.host).chain))
        addTo(hosts, gap, probe.host.name);
    }
    const check = isStandalone(scene.topology) ? 'names' : 'ingress hosts';
    return [...hosts].slice(0, MAX_NOTES).flatMap(([reason, names]) => remark({ check, reason, names }));
  },
};
