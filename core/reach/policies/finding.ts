// One finding for everything that the policies deny on a path, so that one edit mends it.
import { distinct } from '../../basics/collections.ts';
import { count } from '../../basics/words.ts';
import { describeServer, dnsFixOf } from '../../explain/nameserver-policies.ts';
import type { Judged } from '../../policy/sides.ts';
import { type Block, blocksOf, deciderOf, evidenceOf, fixOf, objectsOf } from '../../policy/words.ts';
import type { Finding } from '../../report/finding.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import type { Path } from '../model/result.ts';
import { backendWords, callerWords, targetWords } from '../model/words.ts';
import type { Assessment } from './assess.ts';
import { kindOf, type Witness } from './enforcement.ts';

export const TRAFFIC_BLOCKED_BY_POLICY = 'traffic-blocked-by-policy';

/** A lookup needs TCP only for a large answer. */
export const overUdp = (dns: Judged[]): Judged[] => dns.filter(({ flow }) => flow.protocol === 'UDP');

function enforcementWords(blocks: Block[], witnesses: Witness[]): string[] {
  return distinct(blocks.map(({ denial }) => kindOf(denial))).map((kind) => {
    const witness = witnesses.find((each) => each.kind === kind && each.fate === 'dropped');
    return witness
      ? `measured: ${kind} is enforced, since it denies ${witness.who}, which could not reach ${backendWords(witness.backend)}, while others could`
      : `derived from the objects: no measured connection shows whether your network plugin enforces ${kind}. Add --inside to measure from the pod`;
  });
}

function shareWords(denied: number, judged: number, { measurement }: Path): string {
  if (denied === judged) return '';
  const { backendCount = judged, way } = measurement.destination ?? {};
  const noun = way === 'outside' ? count(judged, 'address', 'addresses') : count(judged, 'backend');
  return ` at ${denied} of ${backendCount > judged ? 'a sample of' : 'its'} ${noun}, so some connections fail`;
}

/** Undefined unless some flow is known to be denied. */
export function blockedFinding(path: Path, { backends, dns, witnesses }: Assessment): Finding | undefined {
  const { measurement } = path;
  const nameserver = measurement.lookup?.nameserver;
  const flows = backends.map(({ pod }) => pod);
  const blocks = blocksOf(flows, false);
  const dnsBlocks = blocksOf(overUdp(dns), false);
  const every = [...blocks, ...dnsBlocks];
  const [first] = every;
  if (!first) return undefined;

  const denied = flows.filter(({ allowed }) => allowed === false);
  const target = targetWords(measurement);
  const lookups = overUdp(dns).every(({ allowed }) => allowed === false) ? 'its lookups' : 'some of its lookups';
  const server = nameserver && dnsBlocks.length > 0 ? describeServer(nameserver) : undefined;
  const what =
    denied.length > 0
      ? `${target}${shareWords(denied.length, flows.length, path)}.${server ? ' Its DNS is blocked too.' : ''}`
      : `DNS at ${server}, so ${lookups} of ${measurement.target.host} time out.`;
  const { service } = measurement.destination ?? {};
  const selector = Object.keys(service?.selector ?? {}).length > 0 ? service?.selector : undefined;
  const mistaken = denied.find(({ flow }) => flow.service && flow.service.port !== flow.port)?.flow;
  const objects = objectsOf(every);
  const fixes = [
    ...blocks.map((block) => fixOf(block, block.direction === 'Egress' ? selector : undefined)),
    ...dnsBlocks.map((block) => nameserver && `For DNS: ${dnsFixOf(block, dns, nameserver)}`),
  ];
  const statement = {
    subject: `${measurement.caller.namespace}/${target}`,
    severity: 'warning' as const,
    tenant: { namespace: objects[0]?.namespace || measurement.caller.namespace, objects },
    summary: `On ${first.direction.toLowerCase()}, ${deciderOf(first)} keeps ${callerWords(path)} from reaching ${what}`,
    evidence: distinct([
      ...blocks.map(evidenceOf),
      ...dnsBlocks.map((block) => `DNS: ${evidenceOf(block)}`),
      mistaken &&
        `a policy applies to the backends' own port ${mistaken.port}, and not to the Service's port ${mistaken.service?.port}`,
      ...enforcementWords(every, witnesses),
    ]),
    fix: distinct(fixes).join(' '),
  };
  return oneOffFinding(TRAFFIC_BLOCKED_BY_POLICY, statement, measurement);
}
