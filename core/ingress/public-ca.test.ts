import { expect, test } from 'vitest';
import { RCODE } from '../probes/answer.ts';
import type { CaaLookup } from '../probes/observation.ts';
import { inspectStaged, issuing, LETS_ENCRYPT, NAME, PRIVATE_SERVER } from './links/test-observations.ts';
import { isPublicAddress, nameFlaw, publicCaOf } from './public-ca.ts';
import { bareHost } from './targets.ts';

const ALLOW = '0 issue letsencrypt.org';
const FORBID = '0 issue pki.goog';

/** From the host up to its domain. */
function refusal(levels: Partial<CaaLookup>[], server = LETS_ENCRYPT) {
  const caa = levels.map((level, index): CaaLookup => {
    const name = NAME.split('.').slice(index).join('.');
    return { name, fromAuthority: true, ending: 'answered', rcode: RCODE.noError, records: [], ...level };
  });
  return inspectStaged({ host: { acme: issuing({}, server) }, caa }).broken?.summary.split(': ')[1];
}

test.each([
  [[ALLOW], false],
  [[FORBID], true],
  [[FORBID, ALLOW], false],
  [['0 issue ;'], true],
  [['0 ISSUE pki.goog'], true],
  [['0 issue sub.letsencrypt.org'], true],
  [['0 iodef mailto:a@example.com'], false],
  [['0 issuewild ;'], false],
  [[FORBID, '0 issuewild letsencrypt.org'], true],
  [[`${ALLOW}; validationmethods=dns-01`], true],
  [[`${ALLOW} ; validationmethods=dns-01,http-01`], false],
  [[`${ALLOW}; accounturi=https://example.com/1`], false],
  [[ALLOW, '0 future x'], false],
  [[ALLOW, '128 future x'], true],
  [[ALLOW, '1 future x'], true],
  [['128 issue letsencrypt.org'], false],
])('CAA %j forbids: %s', (records, forbids) => {
  expect(refusal([{ records }])).toBe(forbids ? `the CAA records of ${NAME} forbid it.` : undefined);
});

test.each<[string, Partial<CaaLookup>[], string?]>([
  ['climbs past an empty set', [{}, { records: [FORBID] }], 'example.com forbid it'],
  ['climbs past NXDOMAIN', [{ rcode: RCODE.nxdomain }, { records: [FORBID] }], 'example.com forbid it'],
  ['stops at the closest set', [{ records: ['0 iodef x'] }, { records: [FORBID] }]],
  ['fails on an error below that set', [{ rcode: RCODE.servfail }, { records: [ALLOW] }], `${NAME} cannot be read`],
  ['ignores an error above it', [{ records: [ALLOW] }, { rcode: RCODE.servfail }]],
  ["claims nothing after a cache's error", [{ rcode: RCODE.servfail, fromAuthority: false }, { records: [FORBID] }]],
  ['claims nothing after a timeout', [{ ending: 'timeout' }, { records: [FORBID] }]],
])('the CAA check %s', (_, levels, why) => {
  expect(refusal(levels)).toBe(why && `the CAA records of ${why}.`);
});

test("CAA is read for the issuer's own identity, and not for a private CA", () => {
  const sectigo = [{ records: ['0 issue sectigo.com'] }];
  expect(refusal(sectigo)).toBeDefined();
  expect(refusal(sectigo, 'https://acme.zerossl.com/v2/DV90')).toBeUndefined();
  expect(refusal(sectigo, PRIVATE_SERVER)).toBeUndefined();
});

test.each([
  ['https://acme-staging-v02.api.letsencrypt.org/directory', "Let's Encrypt"],
  ['https://notletsencrypt.org/directory', undefined],
  ['https://letsencrypt.org.corp.internal/directory', undefined],
  ['no URL', undefined],
])('the CA at %s is %s', (server, name) => {
  expect(publicCaOf({ ...bareHost(NAME), acme: { server } })?.name).toBe(name);
});

test('names that a public CA refuses', () => {
  const refused = ['app.local', 'co.uk', 'a_b.example.com', 'ab--c.example.com', `${'a.'.repeat(9)}example.com`];
  const taken = [
    'example.co.uk',
    'a.github.io',
    'xn--bcher-kva.com',
    'a--b.example.com',
    `${'a.'.repeat(8)}example.com`,
  ];
  expect([...refused, ...taken].filter(nameFlaw)).toEqual(refused);
});

test('addresses that a public CA discards', () => {
  const reserved = [
    '10.0.0.1',
    '100.64.0.1',
    '198.18.0.1',
    '192.0.2.1',
    '240.0.0.1',
    'fd00::1',
    '64:ff9b::b00:1',
    '2002::1',
  ];
  expect([...reserved, '11.0.0.1', '2600::1'].filter((address) => !isPublicAddress(address))).toEqual(reserved);
});
