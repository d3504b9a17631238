// One host's chain as five steps, of which at most one is broken.
import { distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { list } from '../../core/basics/words.ts';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import { type Chain, isDefinite, passes } from '../../core/ingress/chain.ts';
import { hopLines, lookupLines, nameObject } from '../../core/ingress/describe.ts';
import type { Inspection } from '../../core/ingress/links/inspect.ts';
import type { Health } from './health.ts';

const STEPS = ['object', 'address', 'record', 'connection', 'challenge'] as const;
const MAX_LINES = 6;
const MAX_LINE_CHARACTERS = 300;

type StepName = (typeof STEPS)[number];

export interface Step {
  name: StepName;
  /** `none` where there is nothing to check, as with no live Challenge. */
  health: Health | 'none';
  lines: string[];
}

const STEP_OF_CODE: Record<string, StepName> = {
  'acme-name-not-issuable': 'object',
  'ingress-no-address': 'address',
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
};

type Seen = [health: Step['health'], lines: (string | undefined)[]];

const okIf = (holds: boolean): Health => (holds ? 'ok' : 'unknown');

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
  const { certificate, challenge, caError, method } = acme ?? {};
  const lines = [
    certificate && `${nameObject(certificate)} is ${certificate.ready ? 'ready' : 'not ready'}`,
    challenge ? `${nameObject(challenge)} is ${challenge.presented ? 'presented' : 'not presented'}` : undefined,
    challenge?.reason && `cert-manager says: ${challenge.reason}`,
    caError && `the CA said: ${caError}`,
  ];
  if (!challenge) return ['none', [...lines, method === 'DNS-01' ? 'DNS-01 is not checked' : 'no live Challenge']];
  return [okIf(chain?.live === true && chain.attempts.length > 0 && chain.attempts.every(passes)), lines];
}

/** `health` is the host's, which the broken step takes. */
export function stepsOf(host: HostInfo, inspection: Inspection | undefined, health: Health): Step[] {
  const { chain, broken } = inspection ?? {};
  const seen: Record<StepName, Seen> = {
    object: host.sources.length > 0 ? ['ok', host.sources.map(nameObject)] : ['none', ['in no Ingress or route']],
    address: addressStep(host),
    record: chain ? recordStep(chain) : ['unknown', []],
    connection: chain ? connectionStep(chain) : ['unknown', []],
    challenge: challengeStep(host, chain),
  };
  const brokenAt = STEPS.findIndex((name) => broken && !broken.info && STEP_OF_CODE[broken.code] === name);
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
