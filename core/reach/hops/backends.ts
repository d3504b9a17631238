// Does a program answer at each backend?

import { count } from '../../basics/words.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import { BACKEND_REFUSES } from '../model/codes.ts';
import type { ReachBackend } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict, Path } from '../model/result.ts';
import { unreadPods } from '../model/unchecked.ts';
import { agentWords, backendWords, dialWords, targetWords } from '../model/words.ts';
import { backendRefuses, unreachable } from './refusal.ts';
import { type Standing, seenAt, standingOf, witnessOf } from './seen.ts';

function lineOf(path: Path, backend: ReachBackend): string {
  const { control } = backend;
  const beside = control ? `; from ${agentWords(control.from)}: ${dialWords(control)}` : '';
  return `${backendWords(backend)}: ${dialWords(seenAt(path, backend))}${beside}`;
}

export const backendsHop: HopJudge = (path) => {
  const { measurement, facts } = path;
  const { backends, destination } = measurement;
  if (!destination) return undefined;
  const [first] = backends;
  if (!first) return undefined;
  const standings = backends.map((backend) => ({ backend, ...standingOf(path, backend) }));
  const those = (is: Standing['is']): ReachBackend[] =>
    standings.filter((each) => each.is === is).map(({ backend }) => backend);
  const details = backends.map((backend) => lineOf(path, backend));
  const measured = (state: Hop['state'], summary: string): HopVerdict => ({
    hop: { name: 'backends', state, summary, basis: 'measured', from: witnessOf(path, seenAt(path, first)), details },
  });
  const isTenants = destination.service !== undefined || destination.way === 'pod';
  const all = isTenants ? count(backends.length, 'backend') : count(backends.length, 'address', 'addresses');
  const share = (some: ReachBackend[]): string => `${some.length} of ${all}`;
  const reached = those('reached');

  // A program tries an outside name's addresses in turn, where a Service sends it to one backend.
  if (reached.length === backends.length || (!isTenants && reached.length > 0))
    return measured('ok', `${share(reached)} answered`);

  const refusing = standings.flatMap((each) => (each.is === 'refusing' ? { ...each.backend, proof: each.proof } : []));
  if (refusing.length > 0 && (isTenants || refusing.length === backends.length)) {
    const verdict = measured('broken', `${share(refusing)} did not accept port ${refusing[0]?.port}`);
    if (!isTenants)
      return { ...verdict, findings: [oneOffFinding('target-unreachable', unreachable(path, refusing), measurement)] };

    return {
      ...verdict,
      findings: [oneOffFinding(BACKEND_REFUSES, backendRefuses(path, refusing), measurement)],
      notChecked:
        facts?.pods || !refusing.some(({ pod }) => pod) ? [] : [unreadPods('the ports that the pods declare', path)],
    };
  }

  const blocked = those('blocked');
  if (blocked.length > 0) {
    const statement = {
      severity: 'warning' as const,
      subject: targetWords(measurement),
      tenant: { namespace: measurement.caller.namespace },
      summary: `From inside the pod, ${share(blocked)} of ${targetWords(measurement)} cannot be reached, though a node gets an answer there.`,
      evidence: blocked.map((backend) => lineOf(path, backend)),
      fix: "Look for a policy that whydns could not read, such as one of the network plugin's own kinds, and for a mesh or firewall rules inside either pod.",
    };
    return {
      ...measured('broken', `${share(blocked)} gave the pod no answer`),
      findings: [oneOffFinding('target-unreachable', statement, measurement)],
    };
  }

  const doubt = standings.find((each) => each.is === 'unsure');
  if (doubt) return measured('unknown', `for ${backendWords(doubt.backend)}, ${doubt.why}`);
  const listening = those('listening');
  if (reached.length + listening.length < backends.length)
    return measured('unknown', `${share(reached)} answered, and the way to the others is closed`);
  return {
    hop: {
      name: 'backends',
      state: 'ok',
      summary: `${share(listening)} answered their own node; the policies deny whydns's pod agent, and admit the caller`,
      basis: 'derived',
      from: 'the policies, and what the host agents measured',
      details,
    },
  };
};
