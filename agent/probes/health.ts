import { get } from 'node:http';
import { type HealthProbe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { failureOf, malformed, type Outcome, type Prober } from './outcome.ts';

/** The path is fixed and only the status is kept, so this cannot be used to read anything else on a node. */
export const probeHealth: Prober<HealthProbe> = async (_spec, { dialer, target, expiry }) => {
  try {
    const socket = dialer.connectTcp(target);
    let connected = false;
    return await new Promise<Outcome>((resolve) => {
      socket.on('error', (error) => resolve(failureOf(error)));
      socket.on('connect', () => {
        connected = true;
        get({ path: '/healthz', createConnection: () => socket })
          .on('response', ({ statusCode }) => resolve({ reason: Reason.ANSWERED, httpStatus: statusCode }))
          .on('error', (error: NodeJS.ErrnoException) =>
            resolve(error.code?.startsWith('HPE_') ? malformed('not an HTTP response') : failureOf(error)),
          );
      });
      expiry.then((failure) => resolve({ ...failure, connected }));
    }).finally(() => socket.destroy());
  } catch (error) {
    return failureOf(error);
  }
};
