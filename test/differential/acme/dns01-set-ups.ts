// Zones in which a DNS-01 challenge passes or fails. Each set-up has a domain of its own.
import type { Answer } from 'dns-packet';
import { record } from '../../../agent/testing/internet.ts';
import type { Dns01Solver } from '../../../core/cluster/dns01-info.ts';

export interface Names {
  domain: string;
  /** `_acme-challenge.` and the domain. */
  at: string;
  /** A name in another zone. */
  elsewhere: string;
  key: string;
}

export interface Dns01SetUp {
  title: string;
  /** Each goes into the zone that its name is under. */
  records(names: Names): Answer[];
  wildcard?: boolean;
  solver?: Partial<Dns01Solver>;
  /** The second server, which Pebble's resolver asks, has none of the records. */
  staleSecondary?: boolean;
  /** The pods' resolver has a zone of its own, and the records are in the one or the other. */
  recordsIn?: 'public' | 'private';
  pebble: 'valid' | RegExp;
  /** Why Pebble refuses what whydns accepts. */
  pebbleAlone?: string;
  cause?: string;
}

const CNAME = 'acme-dns01-cname-mismatch';
const MISSING = 'acme-dns01-record-missing';
const NONE = /No TXT records found|unsuccessful response/;
const WRONG = /Correct value not found/;

const txt = (name: string, value: string | string[]): Answer => record(name, 'TXT', value);
const cname = (name: string, target: string): Answer => record(name, 'CNAME', target);
const plain = ({ at, key }: Names): Answer[] => [txt(at, key)];
const solver = { followsCnames: true };

export const DNS01_SET_UPS: Dns01SetUp[] = [
  { title: 'the record', records: plain, pebble: 'valid' },
  { title: 'the record of a wildcard', records: plain, wildcard: true, pebble: 'valid' },
  { title: 'an old value beside it', records: (names) => [txt(names.at, 'old'), ...plain(names)], pebble: 'valid' },
  {
    title: 'a key in two strings',
    records: ({ at, key }) => [txt(at, [key.slice(0, 9), key.slice(9)])],
    pebble: WRONG,
    pebbleAlone: 'does not join them, as cert-manager does',
  },
  { title: 'no record', records: () => [], pebble: NONE, cause: MISSING },
  { title: 'only an old value', records: ({ at }) => [txt(at, 'old')], pebble: WRONG, cause: MISSING },
  { title: 'a key in quotes', records: ({ at, key }) => [txt(at, `"${key}"`)], pebble: WRONG, cause: MISSING },
  {
    title: 'a key in another case',
    records: ({ at, key }) => [txt(at, key.toUpperCase())],
    pebble: WRONG,
    cause: MISSING,
  },
  { title: 'a record at the domain', records: ({ domain, key }) => [txt(domain, key)], pebble: NONE, cause: MISSING },
  { title: 'a stale secondary', records: plain, staleSecondary: true, pebble: NONE, cause: MISSING },
  { title: 'a record in a private zone', records: plain, recordsIn: 'private', pebble: NONE, cause: MISSING },
  {
    title: 'a record that a private zone hides',
    records: plain,
    recordsIn: 'public',
    pebble: 'valid',
    cause: 'acme-dns01-check-blocked',
  },
  {
    title: 'a CNAME that is followed',
    records: ({ at, elsewhere, key }) => [cname(at, elsewhere), txt(elsewhere, key)],
    solver,
    pebble: 'valid',
  },
  {
    title: 'two CNAMEs that are followed',
    records: ({ at, domain, elsewhere, key }) => [
      cname(at, `step.${domain}`),
      cname(`step.${domain}`, elsewhere),
      txt(elsewhere, key),
    ],
    solver,
    pebble: 'valid',
  },
  {
    title: 'a CNAME that is not followed',
    records: ({ at, elsewhere }) => [cname(at, elsewhere)],
    pebble: NONE,
    cause: CNAME,
  },
  {
    title: 'a wildcard CNAME that the record overrides',
    records: (names) => [cname(`*.${names.domain}`, names.elsewhere), ...plain(names)],
    pebble: 'valid',
  },
  {
    title: 'a wildcard CNAME that is followed into a foreign zone',
    records: ({ domain, elsewhere }) => [cname(`*.${domain}`, elsewhere)],
    solver,
    pebble: NONE,
    cause: CNAME,
  },
  {
    title: 'a loop',
    records: ({ at, elsewhere }) => [cname(at, elsewhere), cname(elsewhere, at)],
    solver,
    pebble: NONE,
    cause: CNAME,
  },
];
