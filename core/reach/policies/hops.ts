import { unchecked } from '../model/finding.ts';
import type { HopJudge, HopName } from '../model/result.ts';

const REASON = "Reading them takes the caller's own credentials.";

function unread(name: HopName): HopJudge {
  return ({ measurement }) =>
    measurement.backends.length === 0
      ? undefined
      : {
          hop: { name, state: 'not-checked', summary: 'the policies were not read' },
          notChecked: [unchecked('NetworkPolicies', REASON)],
        };
}

export const POLICY_HOPS: HopJudge[] = [unread('egress-policy'), unread('ingress-policy')];
