// Words blocked paths as a finding, with the rule that would open them.
import { distinct } from '../../../core/basics/collections.ts';
import { count } from '../../../core/basics/words.ts';
import type { Statement } from '../../../core/cluster/statement.ts';
import type { Explanation, Nameserver } from '../../../core/explain/explanation.ts';
import { describeServer, dnsFixOf } from '../../../core/explain/nameserver-policies.ts';
import type { Judged } from '../../../core/policy/sides.ts';
import { blocksOf, evidenceOf, objectsOf } from '../../../core/policy/words.ts';
import { oneOffFinding } from '../../../core/report/one-off-finding.ts';
import type { Finding } from '../../../core/report/report.ts';

export const DNS_BLOCKED_BY_POLICY = 'dns-blocked-by-policy';

/** Undefined unless some path is known to be blocked. */
export function findingOf(
  pod: string,
  paths: Judged[],
  nameserver: Nameserver,
  { namespace, generatedAt }: Explanation,
): Finding | undefined {
  const blocked = paths.filter(({ allowed }) => allowed === false);
  if (blocked.length === 0) return undefined;
  const blocks = blocksOf(blocked, false);
  const culprit = blocks.some(({ denial }) => denial.by === 'rule') ? 'A cluster-wide policy' : 'NetworkPolicy';
  const overUdp = blocked.filter(({ flow }) => flow.protocol === 'UDP');
  const cutOff = overUdp.length > 0 ? overUdp.length : blocked.length;
  const { backends, kind } = nameserver;
  const partly = cutOff < backends.length;
  const server = `${partly ? `${cutOff} of the ${count(backends.length, 'backend')} of ` : ''}${describeServer(nameserver)}`;
  const summary =
    overUdp.length > 0
      ? `${culprit} keeps the pod ${namespace}/${pod} from reaching ${server} over UDP, so ${partly ? 'that share of ' : ''}its queries there time out.`
      : `${culprit} keeps the pod ${namespace}/${pod} from reaching ${server} over TCP, so answers too large for one UDP packet fail.`;
  const evidence = distinct([
    ...blocks.map(evidenceOf),
    blocked.some(({ flow }) => flow.service && flow.port !== flow.service.port)
      ? "a policy applies to the DNS pods' own port, and not to the Service's port 53"
      : undefined,
    kind === 'node-cache' ? 'the cache runs on the node, so a rule for the DNS pods does not cover it' : undefined,
    'read from the objects, not measured: it holds where the network plugin enforces them',
  ]);
  const statement: Statement = {
    subject: `${namespace}/${pod}`,
    severity: 'warning',
    tenant: { namespace, objects: objectsOf(blocks) },
    summary,
    evidence,
    fix: blocks.map((block) => dnsFixOf(block, paths, nameserver)).join(' '),
  };
  return oneOffFinding(DNS_BLOCKED_BY_POLICY, statement, { generatedAt });
}
