import { type ConnectProbe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { failureOf, type Outcome, type Prober } from './outcome.ts';

export const probeConnect: Prober<ConnectProbe> = async (_spec, { dialer, target, expiry }) => {
  try {
    const socket = dialer.connectTcp(target);
    return await new Promise<Outcome>((resolve) => {
      socket.on('error', (error) => resolve(failureOf(error)));
      socket.on('connect', () => resolve({ reason: Reason.ANSWERED }));
      expiry.then(resolve);
    }).finally(() => socket.destroy());
  } catch (error) {
    return failureOf(error);
  }
};
