// The one request that is made for a URL, and what the TLS and HTTP hops share about it.
import type { Statement } from '../../cluster/statement.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import type { Visit } from '../model/measurement.ts';
import type { HopName, HopVerdict, Path } from '../model/result.ts';
import { unchecked } from '../model/unchecked.ts';
import { agentWords, dialWords, withPort } from '../model/words.ts';
import { meshOnPath } from './mesh.ts';

export interface SeenVisit extends Visit {
  /** It follows the word "from". */
  source: string;
  isInside: boolean;
}

/** The pod's own request outranks the agent's. */
export function visitOf({ measurement: { web }, facts }: Path): SeenVisit | undefined {
  const own = facts?.inside?.web;
  if (own?.ending) return { ...own, source: 'inside the pod', isInside: true };
  return web && { ...web, source: agentWords(web.from), isInside: false };
}

export function notTried(name: HopName, summary: string): HopVerdict {
  return {
    hop: { name, state: 'not-checked', summary },
    notChecked: [unchecked(name.toUpperCase(), `${summary.replace(/^./, (first) => first.toUpperCase())}.`)],
  };
}

/** For a request that never got its connection. The hops before say why. */
export function notConnected(name: HopName, visit: Visit | undefined): HopVerdict {
  if (!visit) return notTried(name, 'no request was made, as there was no address to send it to');
  return notTried(name, visit.ending ? `the request got no connection: ${dialWords(visit)}` : dialWords(visit));
}

export function passed(name: HopName, { source }: SeenVisit, summary: string, details?: string[]): HopVerdict {
  return { hop: { name, state: 'ok', basis: 'measured', from: source, summary, details } };
}

export function undecided(name: HopName, { source }: SeenVisit, summary: string): HopVerdict {
  return { hop: { name, state: 'unknown', basis: 'measured', from: source, summary } };
}

export interface WebFault extends Pick<Statement, 'evidence' | 'fix'> {
  code: string;
  /** Goes after the server's name, as in "answers 503". */
  flaw: string;
}

export function failed(
  name: HopName,
  path: Path,
  visit: SeenVisit,
  { code, flaw, evidence, fix }: WebFault,
): HopVerdict {
  const { measurement } = path;
  const { target, destination, caller } = measurement;
  const server = withPort(target.host, visit.port);
  const summary = `${server} ${flaw}`;
  // A mesh adds and removes TLS on the way, and turns away callers that are not in it.
  const mesh = visit.isInside ? undefined : meshOnPath(path);
  if (mesh) return undecided(name, visit, `${summary}, but ${mesh}, so the pod may fare otherwise; try --inside`);
  const statement: Statement = {
    severity: 'warning',
    subject: server,
    tenant: { namespace: destination?.service?.namespace ?? caller.namespace },
    names: target.isAddress ? [] : [target.host],
    summary: `${summary}.`,
    evidence: [`TCP from ${visit.source} to ${withPort(visit.address, visit.port)}: ${dialWords(visit)}`, ...evidence],
    fix,
  };
  return {
    hop: { name, state: 'broken', basis: 'measured', from: visit.source, summary },
    findings: [oneOffFinding(code, statement, measurement)],
  };
}

/** The advice for a port that speaks the other scheme. */
export function schemeFix({ measurement: { destination } }: Path, scheme: 'http' | 'https'): string {
  const service = destination?.service;
  const other = scheme === 'http' ? 'TLS' : 'plain HTTP';
  const where = service ? ` Check spec.ports[].targetPort of the Service ${service.namespace}/${service.name}.` : '';
  return `Write ${scheme}:// in the caller's URL, or use the port on which the server speaks ${other}.${where}`;
}
