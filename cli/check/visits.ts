// Requests the front page of one name at each of its addresses.
import { classify } from '../../agent/probes/ingress/guard.ts';
import { addressType } from '../../core/basics/names.ts';
import { THIS_MACHINE } from '../../core/cluster/origin.ts';
import { reachProbe } from '../../core/kinds/reach.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import type { HostProbe } from '../../core/probes/probe.ts';
import type { RunProbe } from './local-agent.ts';

export const HTTPS_PORT = 443;
const HTTP_PORT = 80;
export const MAX_ADDRESSES_VISITED = 8;
/** A page may take longer than a lookup. */
const ANSWER_TIMEOUTS = 3;

export interface Site {
  name: string;
  port: number;
  addresses: string[];
}

export interface Visitor {
  run: RunProbe;
  families: HostProbe['families'];
  timeoutMs: number;
}

export interface Visit {
  address: string;
  url: string;
  /** Unset where the request could not be made. */
  outcome?: Outcome;
  /** It gave 502 to 504 twice in a row. */
  backendFails: boolean;
}

const isFromProxy = (outcome: Outcome | undefined): boolean =>
  [502, 503, 504].includes(outcome?.more?.http?.status ?? 0);

async function visit({ run, timeoutMs }: Visitor, address: string, port: number, url: string): Promise<Visit> {
  const timeouts = { connectTimeoutMs: timeoutMs, answerTimeoutMs: ANSWER_TIMEOUTS * timeoutMs };
  const probe = reachProbe(THIS_MACHINE, { address, port, transport: 'tcp', url, ...timeouts });
  const outcome = await run(probe);
  // One such answer may be a pod that is just being replaced.
  const again = isFromProxy(outcome) ? await run(probe) : undefined;
  return { address, url, outcome: again?.more?.http?.status ? again : outcome, backendFails: isFromProxy(again) };
}

/** Over HTTPS and, where no address presents a certificate on the usual port, over plain HTTP too. */
export async function visitSite({ name, port, addresses }: Site, visitor: Visitor): Promise<Visit[]> {
  const tried = addresses
    .filter((address) => visitor.families.includes(addressType(address)) && classify(address) !== 'forbidden')
    .slice(0, MAX_ADDRESSES_VISITED);
  const visitAll = (scheme: string, to: number): Promise<Visit[]> =>
    Promise.all(tried.map((address) => visit(visitor, address, to, new URL(`${scheme}://${name}:${to}`).href)));
  const secure = await visitAll('https', port);
  const isPlain = port === HTTPS_PORT && !secure.some(({ outcome }) => outcome?.more?.tls?.certificate);
  return isPlain ? [...secure, ...(await visitAll('http', HTTP_PORT))] : secure;
}
