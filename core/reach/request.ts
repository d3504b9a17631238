import { z } from 'zod';
import { HttpError } from '../api/http-error.ts';
import { isBadTarget, readTarget } from '../basics/target.ts';
import { POD_SETTINGS, parseWithPodSettings } from '../explain/request.ts';
import { MAX_OTHER_PORTS, type ReachRequest } from './model/request.ts';

const NO_PORT = 'is not a port from 1 to 65535';

const SCHEMA = POD_SETTINGS.extend({
  target: z.string('must be a string'),
  udp: z.boolean('must be true or false').default(false),
  otherPorts: z
    .array(z.int(NO_PORT).min(1, NO_PORT).max(65_535, NO_PORT), 'must be a list')
    .max(MAX_OTHER_PORTS, `has over ${MAX_OTHER_PORTS} entries`)
    .default([]),
});

export type ReachBody = z.input<typeof SCHEMA>;

export function parseReachRequest(body: string): ReachRequest {
  const { target: typed, udp, otherPorts, ...pod } = parseWithPodSettings(SCHEMA, body);
  const target = readTarget(typed);
  if (isBadTarget(target)) throw new HttpError(400, `${target.subject} ${target.flaw}`, 'target');
  if (udp && target.path !== undefined) throw new HttpError(400, `does not go with a ${target.scheme} URL`, 'udp');
  if (otherPorts.length > 0 && !target.isAddress)
    throw new HttpError(400, 'needs an address as the target', 'otherPorts');
  return { target, protocol: udp ? 'UDP' : 'TCP', otherPorts, pod };
}
