// One host's chain as steps, of which at most one is broken.
import { distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { list } from '../../core/basics/words.ts';
import { type HostInfo, isJudgedByObjects } from '../../core/cluster/host-info.ts';
import { type Chain, isDefinite, passes } from '../../core/ingress/chain.ts';
import { hopLines, lookupLines, nameObject } from '../../core/ingress/describe.ts';
import { dns01Lines } from '../../core/ingress/dns01/describe.ts';
import { dns01Passes } from '../../core/ingress/dns01/view.ts';
import type { HostVerdict } from './host-verdict.ts';
import { backendStep, certificateStep } from './served-steps.ts';
import { okIf, type Seen, STEPS, type Step, type StepName } from './step.ts';

const MAX_LINES = 6;
const MAX_LINE_CHARACTERS = 300;

export const STEP_OF_CODE: Record<string, StepName> = {
  'ingress-not-admitted': 'object',
  'acme-name-not-issuable': 'object',
  'ingress-no-address': 'address',
  lookup: 'record',
  'domain-not-registered': 'record',
  'host-record-missing': 'record',
  'host-record-negative-cached': 'record',
  'host-record-wrong-target': 'record',
  'split-horizon': 'record',
  'ingress-unreachable': 'connection',
  'proxy-protocol-mismatch': 'connection',
  'acme-redirect-broken': 'challenge',
  'acme-path-blocked': 'challenge',
  'acme-solver-unrouted': 'challenge',
  'acme-dns01-cname-mismatch': 'challenge',
  'acme-dns01-record-missing': 'challenge',
  'acme-dns01-check-blocked': 'challenge',
  'certificate-issuer-broken': 'certificate',
  'certificate-not-issued': 'certificate',
  'certificate-served-wrong': 'certificate',
  'certificate-expiring': 'certificate',
  'ingress-backend-down': 'backend',
};

function addressStep({ sources }: HostInfo): Seen {
  const addresses = list(sources.flatMap(({ addresses, targets }) => [...addresses, ...targets]));
  return [okIf(addresses !== ''), [addresses || 'no address', ...sources.flatMap(({ warnings }) => warnings)]];
}

function recordStep(chain: Chain): Seen {
  const { pod } = chain.seen;
  return [okIf(isDefinite(pod) && pod.addresses.length > 0), lookupLines(chain)];
}

function connectionStep({ attempts }: Chain): Seen {
  const answered = attempts.some(({ fetch }) => fetch.hops[0]?.connected || fetch.port443 === 'answered');
  return [okIf(answered), attempts.flatMap(({ fetch }) => hopLines(fetch))];
}

function challengeStep({ acme }: HostInfo, chain: Chain | undefined): Seen {
  const { challenge, caError, dns01 } = acme ?? {};
  const lines = [
    challenge ? `${nameObject(challenge)} is ${challenge.presented ? 'presented' : 'not presented'}` : undefined,
    challenge?.reason && `cert-manager says: ${challenge.reason}`,
    caError && `the CA said: ${caError}`,
  ];
  if (dns01 && chain) return [okIf(dns01Passes(chain)), [...dns01Lines(chain), ...lines]];
  if (dns01) return ['unknown', lines];
  if (!challenge) return ['none', [...lines, 'no live Challenge']];
  return [okIf(chain?.live === true && chain.attempts.length > 0 && chain.attempts.every(passes)), lines];
}

/** The step at which its last probe failed takes the host's health. */
export function stepsOf({ host, inspection, health, failedAt }: HostVerdict, now: number): Step[] {
  const chain = inspection?.chain;
  const ifLookedUp = (seen: Seen | undefined): Seen =>
    isJudgedByObjects(host) ? ['none', []] : (seen ?? ['unknown', []]);
  const seen: Record<StepName, Seen> = {
    object: host.sources.length > 0 ? ['ok', host.sources.map(nameObject)] : ['none', ['in no Ingress or route']],
    address: ifLookedUp(addressStep(host)),
    record: ifLookedUp(chain && recordStep(chain)),
    connection: ifLookedUp(chain && connectionStep(chain)),
    challenge: challengeStep(host, chain),
    certificate: certificateStep(host, chain, now),
    backend: ifLookedUp(backendStep(host, chain)),
  };
  const brokenAt = STEPS.findIndex((name) => STEP_OF_CODE[failedAt ?? ''] === name);
  return STEPS.map((name, index) => {
    const [own, lines] = seen[name];
    const hidden = brokenAt >= 0 && index > brokenAt && own !== 'none';
    return {
      name,
      health: index === brokenAt ? health : hidden ? 'unknown' : own,
      lines: distinct(lines)
        .slice(0, MAX_LINES)
        .map((line) => plain(line, MAX_LINE_CHARACTERS)),
    };
  });
}
