import { command, endingIn } from '../../basics/shell.ts';
import { failedWith, passes, solverIsDown } from '../chain.ts';
import { attemptLines, nameObject } from '../describe.ts';
import type { Link } from '../link.ts';

export const acmeSolverUnrouted: Link = {
  code: 'acme-solver-unrouted',
  inspect(chain) {
    const { name, acme } = chain.host;
    const challenge = acme?.challenge;
    if (!challenge) return undefined;
    const subject = `The ACME challenge for ${name} cannot pass`;
    if (!challenge.presented) {
      return {
        summary: `${subject}: cert-manager has not presented it, so there is no solver.`,
        evidence: [`${nameObject(challenge)} is not presented`],
        fix: `Quotas and admission policies often refuse the solver's pod or Ingress. Read why with: ${command`kubectl -n ${challenge.namespace} describe challenge ${challenge.name}`}`,
      };
    }
    const attempt = failedWith(chain, 'unrouted', 'redirect');
    // The API says so, even where the request shows nothing.
    if (solverIsDown(chain) && (attempt || !chain.attempts.some(passes))) {
      const shown = attempt ?? chain.attempts[0];
      return {
        summary: `${subject}: its solver has no ready pod.`,
        evidence: [
          `Service ${challenge.namespace}/${challenge.solver?.service} has no ready endpoint`,
          ...(shown ? attemptLines(chain, shown) : []),
        ],
        ...endingIn(
          'See why with',
          command`kubectl -n ${challenge.namespace} describe pod -l acme.cert-manager.io/http01-solver=true`,
        ),
      };
    }
    if (!attempt) return undefined;
    return {
      summary: `${subject}: the request ${attempt.why}, so it does not reach cert-manager's solver.`,
      evidence: attemptLines(chain, attempt),
      fix: 'Give the issuer\'s solver the class of the controller that serves this host. Where each Ingress gets a load balancer of its own, annotate it with acme.cert-manager.io/http01-edit-in-place: "true". For a 5xx, check NetworkPolicies between the controller and the solver.',
    };
  },
};
