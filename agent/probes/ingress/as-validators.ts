// A bot filter may refuse whydns and admit those who validate a challenge, or the reverse.
import { type Fetch, type HostProbe, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { HostContext } from './context.ts';
import { type FetchPlan, fetchAt } from './redirects.ts';

const SELF_CHECK = 'cert-manager-challenges/v1 (linux/amd64) cert-manager';
const LETS_ENCRYPT = "Mozilla/5.0 (compatible; Let's Encrypt validation server; +https://www.letsencrypt.org)";

/** Fetches as whydns, and then with the user agents that the probe asks for. */
export async function fetchAsEach(
  context: HostContext,
  spec: HostProbe,
  plan: FetchPlan,
  address: string,
): Promise<Fetch> {
  const own = await fetchAt(context, plan, address);
  const waited = own.hops.some(({ reason }) => reason === Reason.TIMEOUT);
  if (!own.hops[0]?.connected || own.worksWithProxyLine || waited) return own;
  const repeat = (wanted: boolean, userAgent: string): Promise<Fetch> | undefined =>
    wanted ? fetchAt(context, { ...plan, userAgent }, address) : undefined;
  const [asSelfCheck, asCa] = await Promise.all([
    repeat(spec.repeatsAsSelfCheck, SELF_CHECK),
    repeat(spec.repeatsAsCa, LETS_ENCRYPT),
  ]);
  return { ...own, asSelfCheck, asCa };
}
