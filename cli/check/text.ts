import { plain } from '../../core/basics/text.ts';
import { count, list } from '../../core/basics/words.ts';
import { endWords } from '../../core/ingress/certificate-dates.ts';
import type { Status } from '../../core/report/answer.ts';
import { MARKS } from '../terminal/headline.ts';
import type { Lead } from '../terminal/output.ts';
import { hanging, type Paint } from '../terminal/terminal.ts';
import { type CheckReport, checkVerdict, type NameResult } from './results.ts';

function httpsWords({ https, certificateExpiresAt }: NameResult, now: number): string | undefined {
  if (!certificateExpiresAt) return https === 'not-served' ? 'serves no HTTPS' : undefined;
  return `its certificate ${endWords(Date.parse(certificateExpiresAt), now)}`;
}

function nameLine(result: NameResult, paint: Paint): string {
  const { name, status, addresses, foundAs, alias, code } = result;
  const way = [foundAs && `as ${foundAs}`, alias && `alias of ${alias}`].filter(Boolean).join(', ');
  const facts = [
    status === 'unknown' ? 'could not tell' : code,
    addresses.length > 0 && `resolves to ${list(addresses)}${way ? ` (${way})` : ''}`,
    httpsWords(result, Date.now()),
  ];
  return `  ${paint(...MARKS[status === 'failing' ? 'degraded' : status])} ${plain(`${name}: ${facts.filter(Boolean).join('; ')}`)}`;
}

const RESOLVER: Record<Status, string> = { healthy: 'works', degraded: 'is degraded', unknown: 'is in doubt' };

function headlineOf({ status, nameserver, names }: CheckReport, verdict: Status): string {
  const having = (wanted: NameResult['status']): number => names.filter((each) => each.status === wanted).length;
  const [passed, failed, open, all] = [
    having('healthy'),
    having('failing'),
    having('unknown'),
    count(names.length, 'name'),
  ];
  if (verdict === 'healthy') return `${passed} of ${all} healthy; DNS through ${nameserver} is healthy`;
  const parts = [
    failed > 0 && `${failed} failed`,
    open > 0 && `${open} gave no clear result`,
    passed > 0 && `${passed} passed`,
  ];
  const tally = list(parts.filter((part) => part !== false));
  return `${verdict === 'degraded' ? 'Failing' : 'Could not tell'}: of ${all}, ${tally}; DNS through ${nameserver} ${RESOLVER[status]}`;
}

/** What goes above the findings. */
export function leadOf(report: CheckReport, paint: Paint): Lead {
  const { names, remarks } = report;
  const verdict = checkVerdict(report);
  // Failing names go last, where a long list leaves them on the screen.
  const sorted = names.toSorted((a, b) => +(a.status !== 'healthy') - +(b.status !== 'healthy'));
  const lines = [
    paint(plain(headlineOf(report, verdict)), 'bold', MARKS[verdict][1]),
    ...sorted.map((each) => nameLine(each, paint)),
    ...(remarks.length > 0 ? ['', ...remarks.flatMap((remark) => hanging('Note: ', remark))] : []),
  ];
  return { verdict, lines };
}
