// Spells an expected record as agents spell the real one. One that could never match would be a false alarm.
import { isIP } from 'node:net';
import { normalizeName } from '../../core/basics/names.ts';
import type { RecordType } from '../../core/cluster/settings.ts';
import { canonical } from '../inventory/objects/wire.ts';

interface RecordForm {
  form: string;
  read(text: string): string | undefined;
}

const address = (family: 4 | 6): RecordForm => ({
  form: `an IPv${family} address`,
  read: (text) => (isIP(text) === family ? canonical(text) : undefined),
});

const name: RecordForm = { form: 'a DNS name', read: (text) => (isIP(text) ? undefined : normalizeName(text)) };

function readService(text: string): string | undefined {
  const [, priority, weight, port, typed = ''] = /^(\d+)\s+(\d+)\s+(\d+)\s+(\S+)$/.exec(text) ?? [];
  const target = normalizeName(typed);
  return target && [...[priority, weight, port].map(Number), target].join(' ');
}

/** As dig prints it, each string is in quotes. */
function readText(text: string): string {
  return /^".*"$/s.test(text) ? text.slice(1, -1).split(/"\s+"/).join(' ') : text;
}

export const RECORD_FORMS: Record<RecordType, RecordForm> = {
  A: address(4),
  AAAA: address(6),
  CNAME: name,
  PTR: name,
  SRV: { form: 'PRIORITY WEIGHT PORT TARGET', read: readService },
  TXT: { form: 'text', read: readText },
};
