import { reachProbe } from '../../kinds/reach.ts';
import type { World } from '../../loop/world.ts';
import { isAnswered } from '../model/dials.ts';
import type { Measurement, Visit } from '../model/measurement.ts';
import { urlOf } from '../web/url.ts';
import { whyNotTried } from './may-try.ts';

/** The most that an agent takes. */
const MAX_URL_LENGTH = 2100;

/** Makes a URL's one request, at an address that has just taken a connection. */
export async function visit(
  world: World,
  { target, protocol, fronts, backends }: Measurement,
): Promise<Visit | undefined> {
  const url = urlOf(target);
  const dials = fronts.length > 0 ? fronts : backends.map(({ direct }) => direct);
  if (!url || protocol !== 'TCP') return undefined;
  const open = dials.find(isAnswered);
  if (!open) return dials[0];
  const { from, address, port } = open;
  const probe = reachProbe(from, { address, port, transport: 'tcp', url });
  const refusal =
    url.length > MAX_URL_LENGTH
      ? `the URL is over ${MAX_URL_LENGTH} characters long`
      : whyNotTried(probe, world.situation());
  const outcome = refusal ? undefined : await world.run(probe);
  if (!outcome) return { from, address, port, detail: refusal ?? 'the agent gave no result' };
  const { ending, rttMs: ms, detail, more } = outcome;
  return { from, address, port, ending, ms, detail, tls: more?.tls, http: more?.http };
}
