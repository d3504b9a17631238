// The two hops at which policies decide: leaving the caller, and entering each backend.
import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { Direction } from '../../policy/rules.ts';
import type { Judged } from '../../policy/sides.ts';
import { blocksOf, deciderOf, doubtsOf, unjudgedOf } from '../../policy/words.ts';
import type { Hop, HopJudge, HopName, Path } from '../model/result.ts';
import { unchecked } from '../model/unchecked.ts';
import { backendWords } from '../model/words.ts';
import { type Assessment, assess } from './assess.ts';
import { blockedFinding, overUdp } from './finding.ts';

const CHECK = 'NetworkPolicies';
const DERIVED = { basis: 'derived', from: 'the policies' } as const;

type Outcome = Omit<Hop, 'name'>;

const decidersOf = (flows: Judged[], direction: Direction, allowed: false | undefined): string =>
  list(
    blocksOf(flows, allowed)
      .filter((block) => block.direction === direction)
      .map(deciderOf),
  );

function denial(direction: Direction, { backends, dns }: Assessment): Outcome | undefined {
  const denied = backends.filter(({ pod }) => pod[direction].allowed === false);
  if (denied.length > 0) {
    const isPartial = denied.length < backends.length;
    const deciders = decidersOf(
      denied.map(({ pod }) => pod),
      direction,
      false,
    );
    return {
      state: 'broken',
      ...DERIVED,
      summary: `denied by ${deciders}${isPartial ? `, for ${denied.length} of ${backends.length} backends` : ''}`,
      details: isPartial ? denied.map(({ backend }) => `${backendWords(backend)}: denied`) : undefined,
    };
  }
  const deciders = decidersOf(overUdp(dns), direction, false);
  return deciders ? { state: 'broken', ...DERIVED, summary: `DNS is denied by ${deciders}` } : undefined;
}

function doubt(direction: Direction, flows: Judged[]): Outcome | undefined {
  const open = flows.map((flow) => flow[direction]).filter(({ allowed }) => allowed === undefined);
  if (open.length === 0) return undefined;
  const likely = decidersOf(flows, direction, undefined);
  if (likely)
    return {
      state: 'unknown',
      ...DERIVED,
      summary: `denied by ${likely}, unless something that was not checked allows it`,
    };
  if (open.every(({ unread }) => unread))
    return { state: 'not-checked', summary: 'not all the policies could be read' };
  return { state: 'unknown', ...DERIVED, summary: 'the policies do not settle it' };
}

function unenforced(direction: Direction, { backends, witnesses }: Assessment): Outcome | undefined {
  const deciders = decidersOf(
    backends.map(({ written }) => written),
    direction,
    false,
  );
  const witness = witnesses.find(({ fate }) => fate === 'passed');
  if (!deciders || !witness) return undefined;
  return {
    state: 'ok',
    basis: 'measured',
    from: witness.who,
    summary: `${deciders} denies it, but nothing enforces that`,
    details: [`${witness.kind} denies ${witness.who}, which still reached ${backendWords(witness.backend)}`],
  };
}

function allowance(direction: Direction, { facts }: Path, { backends }: Assessment): Outcome {
  const strangers = backends.filter(
    ({
      pod: {
        flow: { to },
      },
    }) => to.node && !to.onHost && to.namespace === undefined,
  );
  if (direction === 'Ingress' && strangers.length > 0)
    return {
      state: 'not-checked',
      summary: 'the pod at that address could not be found, so its policies were not read',
    };
  const shutOut = backends.filter(({ agent }) => agent[direction].allowed === false).map(({ agent }) => agent);
  const agentNote = `whydns's agent is denied by ${decidersOf(shutOut, direction, false)}, so its own failures say nothing about the caller`;
  return {
    state: 'ok',
    ...DERIVED,
    summary: `allowed${facts?.pod ? '' : ' for a pod with no labels'}`,
    details: shutOut.length > 0 ? [agentNote] : undefined,
  };
}

function policyHop(name: HopName, direction: Direction): HopJudge {
  return (path) => {
    if (path.measurement.backends.length === 0) return undefined;
    const assessment = assess(path);
    const isOutside =
      direction === 'Ingress' &&
      path.measurement.destination?.way === 'outside' &&
      !assessment?.backends.some(({ pod }) => pod.flow.to.isPod);
    if (!assessment) {
      const notChecked = [unchecked(CHECK, "Reading them takes the caller's own credentials.")];
      return isOutside
        ? undefined
        : { hop: { name, state: 'not-checked', summary: 'the policies were not read' }, notChecked };
    }
    const toBackends = assessment.backends.map(({ pod }) => pod);
    // That DNS's own policies are unread is usual for a tenant, and is listed without clouding the hop.
    const toDns = overUdp(assessment.dns);
    const flows = [...toBackends, ...toDns.filter((flow) => direction === 'Egress' || !flow.Ingress.unread)];
    const trouble = denial(direction, assessment) ?? doubt(direction, flows);
    if (isOutside && !trouble) return undefined;
    const idle = trouble ? undefined : unenforced(direction, assessment);
    const outcome = trouble ?? idle ?? allowance(direction, path, assessment);
    const reasons = [...doubtsOf([...toBackends, ...toDns]), ...unjudgedOf(toBackends)];
    const isTcpDnsDenied = assessment.dns.some(({ flow, allowed }) => flow.protocol === 'TCP' && allowed === false);
    return {
      hop: { name, ...outcome },
      findings: distinct([outcome.state === 'broken' ? blockedFinding(path, assessment) : undefined]),
      notChecked: reasons.map((reason) => unchecked(CHECK, reason)),
      notes: distinct([
        idle && 'A policy denies this path and nothing enforces it. The path will break if a network plugin starts to.',
        isTcpDnsDenied && !trouble && toDns.every(({ allowed }) => allowed !== false)
          ? "A policy denies the caller's DNS over TCP, so answers too large for one UDP packet fail."
          : undefined,
      ]),
    };
  };
}

export const POLICY_HOPS: HopJudge[] = [policyHop('egress-policy', 'Egress'), policyHop('ingress-policy', 'Ingress')];
