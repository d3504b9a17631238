import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';

export type FailureReason = Exclude<Reason, Reason.ANSWERED>;

const REASON_BY_CODE: Record<string, FailureReason> = {
  ETIMEDOUT: Reason.TIMEOUT,
  ECONNREFUSED: Reason.REFUSED,
  ENETUNREACH: Reason.UNREACHABLE,
  ENETDOWN: Reason.UNREACHABLE,
  EHOSTUNREACH: Reason.UNREACHABLE,
  EHOSTDOWN: Reason.UNREACHABLE,
  // Linux gives these three for a local firewall rule, a `prohibit` route and a `blackhole` route.
  EPERM: Reason.UNREACHABLE,
  EACCES: Reason.UNREACHABLE,
  EINVAL: Reason.UNREACHABLE,
  ECONNRESET: Reason.CLOSED,
  ECONNABORTED: Reason.CLOSED,
  EPIPE: Reason.CLOSED,
};

/** An error that is not known to come from the network is never blamed on it. */
export function reasonOf(error: unknown): FailureReason {
  return REASON_BY_CODE[(error as NodeJS.ErrnoException | undefined)?.code ?? ''] ?? Reason.LOCAL_ERROR;
}
