// Sets the prediction beside the measurement, and gives what really happens to each flow.
import { memoized } from '../../basics/collections.ts';
import type { PolicyFacts } from '../../policy/facts.ts';
import type { Direction } from '../../policy/rules.ts';
import { type Judged, type Side, withSides } from '../../policy/sides.ts';
import type { Dial, ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';
import { ignoring, kindOf, nodeAt, type Witness, witnessesOf, witnessFor } from './enforcement.ts';
import { agentFlow, callerFlow, dnsFlows } from './flows.ts';

export interface Assessed {
  backend: ReachBackend;
  /** What the policies say of the caller. */
  written: Judged;
  /** These two leave out the policies that are shown to have no effect. */
  pod: Judged;
  agent: Judged;
}

export interface Assessment {
  backends: Assessed[];
  /** The caller's way to its nameserver. */
  dns: Judged[];
  witnesses: Witness[];
}

type Judge = (facts: PolicyFacts) => Judged;

function sideInEffect(judge: Judge, facts: PolicyFacts, direction: Direction, witnesses: Witness[]): Side {
  const judged = judge(facts);
  const side = judged[direction];
  const witness = side.denial && witnessFor(witnesses, kindOf(side.denial), nodeAt(direction, judged));
  if (!witness || witness.fate === 'dropped') return side;
  if (witness.fate === 'passed') return sideInEffect(judge, ignoring(facts, witness.kind), direction, witnesses);
  const doubt = `The policies deny ${witness.who} too, which got through. Nothing enforces them, or one of the network plugin's own overrides them.`;
  return { ...side, allowed: undefined, doubts: [doubt] };
}

const ownDial = ({ facts }: Path, { address, port }: ReachBackend): Dial | undefined =>
  facts?.inside?.dials.find((each) => each.ending && each.address === address && each.port === port);

/** A connection that the pod itself made needs no prediction. */
function asProved({ flow, Egress, Ingress }: Judged): Judged {
  const open = ({ plugins }: Side): Side => ({ allowed: true, doubts: [], plugins });
  return withSides(flow, open(Egress), open(Ingress));
}

function assessWith(path: Path, read: PolicyFacts): Assessment {
  const { backends, crossings } = path.measurement;
  const isCut = ({ node }: ReachBackend): boolean =>
    crossings.some((each) => each.node === node && each.open === false);
  // Across a cut, silence says nothing about policies.
  const witnesses = backends
    .filter((backend) => !isCut(backend))
    .flatMap((backend) => [
      ...witnessesOf('the pod', callerFlow(path, read, backend), ownDial(path, backend), backend),
      ...witnessesOf("whydns's agent", agentFlow(path, read, backend), backend.direct, backend),
    ]);
  const inEffect = (judge: Judge): Judged =>
    withSides(
      judge(read).flow,
      sideInEffect(judge, read, 'Egress', witnesses),
      sideInEffect(judge, read, 'Ingress', witnesses),
    );
  const dnsUnder = memoized((facts: PolicyFacts) => dnsFlows(path, facts));
  return {
    witnesses,
    dns: dnsUnder(read).map((written, index) => inEffect((facts) => dnsUnder(facts)[index] ?? written)),
    backends: backends.map((backend) => {
      const caller = memoized((facts: PolicyFacts) => callerFlow(path, facts, backend));
      const agent = memoized((facts: PolicyFacts) => agentFlow(path, facts, backend));
      const pod = ownDial(path, backend)?.ending === 'answered' ? asProved(caller(read)) : inEffect(caller);
      return { backend, written: caller(read), pod, agent: inEffect(agent) };
    }),
  };
}

/** Undefined where the policies were not read. */
export const assess = memoized((path: Path): Assessment | undefined => {
  const read = path.facts?.policies;
  return read && assessWith(path, read);
});
