// What the command says of a name's DNS-01 record, for which it has no key.
import { distinct } from '../../core/basics/collections.ts';
import { list } from '../../core/basics/words.ts';
import type { Chain } from '../../core/ingress/chain.ts';
import { describeAnswer, nameServer, withSerial } from '../../core/ingress/dns01/describe.ts';
import { speaksForZone } from '../../core/ingress/dns01/view.ts';
import { inspectWithoutKey } from '../../core/ingress/dns01/without-key.ts';
import type { Dns01View, TxtAnswer } from '../../core/probes/dns01-observation.ts';
import type { Addition, Gap } from './additions.ts';

const gap = (reason: string): Gap => ({ check: 'DNS-01', reason });
const hasReplied = ({ ending }: TxtAnswer): boolean => ending === 'answered';

const NO_KEY = gap(
  "Only the cluster knows whether a TXT value at _acme-challenge is the right one, and what cert-manager's resolver sees.",
);

function serialRemark({ zone, servers }: Dns01View): string | undefined {
  const answers = servers.filter((each) => speaksForZone(each) && each.soaZone !== '');
  // Providers that share a zone each count its serial in their own way.
  const hasOnePrimary = distinct(answers.map(({ soaServer }) => soaServer)).length === 1;
  if (!hasOnePrimary || distinct(answers.map(({ serial }) => serial)).length === 1) return undefined;
  return `The servers of ${zone} differ: ${list(answers.map(withSerial), 8)}. If one stays behind, a DNS-01 check will stall.`;
}

function lameRemark({ zone, servers }: Dns01View): string | undefined {
  const lame = servers.filter((each) => hasReplied(each) && !speaksForZone(each));
  if (lame.length === 0) return undefined;
  const answers = lame.map((each) => `${nameServer(each)} gives ${describeAnswer(each, false)}`);
  return `A DNS-01 check needs every server of ${zone}, and not all of them speak for it: ${list(answers)}.`;
}

export function judgeChallengeRecord(chain: Chain | undefined): Addition {
  const view = chain?.seen.dns01?.delegated;
  if (!chain || !view) return { gaps: [gap('The queries for _acme-challenge were not made.')] };
  const fault = inspectWithoutKey(chain);
  const silent = view.servers.filter((each) => !hasReplied(each)).map(nameServer);
  return {
    fault,
    remarks: [fault && !fault.info ? undefined : serialRemark(view), lameRemark(view)],
    gaps: [
      view.failure ? gap(`The servers that hold _acme-challenge were not found: ${view.failure}.`) : undefined,
      silent.length > 0
        ? gap(`Of the servers of ${view.zone}, ${list(silent)} gave no answer. cert-manager asks every one.`)
        : undefined,
      NO_KEY,
    ],
  };
}
