const NO_REPLY = ['timeout', 'refused', 'unreachable', 'closed'] as const;

/** How a run ended, before anyone has asked whether the answer is right. */
export type Ending = 'answered' | (typeof NO_REPLY)[number] | 'malformed' | 'silent' | 'dial-error';

export type Fault =
  | Exclude<Ending, 'answered'>
  | 'servfail'
  | 'dns-refused'
  | 'dns-error'
  | 'nxdomain'
  | 'nodata'
  | 'wrong-answer'
  | 'wrong-responder'
  | 'table-full'
  | 'hung'
  | 'unhealthy'
  | 'broken-link';

export function isNoReply(fault: Fault | undefined): boolean {
  return NO_REPLY.some((each) => each === fault);
}

/** The resolver gave no usable answer, as opposed to a wrong one. */
export function isUnresolved(fault: Fault | undefined): boolean {
  return isNoReply(fault) || fault === 'servfail' || fault === 'dns-refused' || fault === 'dns-error';
}

const FAULTS: Record<Fault, string> = {
  timeout: 'timeout',
  refused: 'connection refused',
  unreachable: 'unreachable',
  closed: 'connection closed',
  malformed: 'invalid reply',
  silent: 'silent',
  'dial-error': 'error',
  servfail: 'SERVFAIL',
  'dns-refused': 'REFUSED',
  'dns-error': 'DNS error',
  nxdomain: 'NXDOMAIN',
  nodata: 'empty answer',
  'wrong-answer': 'wrong answer',
  'wrong-responder': 'answered by another agent',
  'table-full': 'conntrack table nearly full',
  hung: 'connects, but never answers',
  unhealthy: 'calls itself unhealthy',
  'broken-link': 'not served',
};

export function faultWords(fault: Fault): string {
  return FAULTS[fault];
}
