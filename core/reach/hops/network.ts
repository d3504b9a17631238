// Do packets get from the caller's node to the backends' nodes, or out of the cluster?
import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { Finding } from '../../report/finding.ts';
import { causeAt, causeOnTheWay } from '../model/cluster-causes.ts';
import { isAnswered } from '../model/dials.ts';
import type { Measurement, ReachBackend } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict } from '../model/result.ts';
import { crossingTo, losesLargePackets } from '../model/symptoms.ts';
import { agentWords } from '../model/words.ts';
import { standingOf } from './seen.ts';

const placesOf = (backends: ReachBackend[]): string => list(backends.map(({ node, address }) => node ?? address));

/** A few handshakes seldom show loss, so the finding stands in for them. One that names a pair is about that pair. */
function lossOnTheWay(measurement: Measurement, backend: ReachBackend): Finding | undefined {
  const loss = causeAt(measurement, ['packet-loss'], backend);
  const ends = [measurement.caller.node, backend.node];
  return loss?.nodes.length === 2 && !loss.nodes.every((node) => ends.includes(node)) ? undefined : loss;
}

export const networkHop: HopJudge = (path) => {
  const { measurement } = path;
  const { backends, caller, agent } = measurement;
  const measured = (state: Hop['state'], summary: string, findings: Finding[] = []): HopVerdict => ({
    hop: { name: 'network', state, summary, basis: 'measured', from: agentWords(agent) },
    findings,
  });
  const blaming = (causes: (Finding | undefined)[], summary: string): HopVerdict =>
    causes.some(Boolean)
      ? measured('broken', summary, distinct(causes).slice(0, 1))
      : measured('unknown', `${summary}, and whydns has not found the cause yet; run whydns sweep`);

  const cut = backends.filter((backend) => standingOf(path, backend).is === 'cut-off');
  if (cut.length > 0)
    return blaming(
      cut.map((backend) => causeOnTheWay(measurement, backend)),
      `whydns's own traffic does not get from ${caller.node} to ${placesOf(cut)}`,
    );
  const narrow = backends.filter((backend) => losesLargePackets(measurement, backend));
  if (narrow.length > 0)
    return blaming(
      narrow.map((backend) => causeAt(measurement, ['mtu-blackhole', 'packet-loss'], backend)),
      `small packets get from ${caller.node} to ${placesOf(narrow)}, and full-size ones do not`,
    );

  const remote = backends.filter((backend) => crossingTo(measurement, backend));
  if (remote.length === 0) return undefined;
  const lossy = remote.filter((backend) => lossOnTheWay(measurement, backend));
  const loss = lossy[0] && lossOnTheWay(measurement, lossy[0]);
  if (loss) {
    const summary = `packets are lost between ${caller.node} and ${placesOf(lossy)}`;
    return { hop: { name: 'network', state: 'broken', summary, basis: 'derived', from: loss.code }, findings: [loss] };
  }
  const untried = remote.filter((backend) => !isAnswered(backend.direct) && !crossingTo(measurement, backend)?.open);
  if (untried.length > 0)
    return { hop: { name: 'network', state: 'not-checked', summary: `no agent answers on ${placesOf(untried)}` } };
  return measured('ok', `packets get from ${caller.node} to ${placesOf(remote)}`);
};
