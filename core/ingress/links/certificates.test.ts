import { describe, expect, test } from 'vitest';
import { certificateGapOf } from '../certificates/gaps.ts';
import { fetched, found, ingress, inspectStaged, LETS_ENCRYPT, NAME, OWN } from './test-observations.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const NOW = Date.parse('2026-06-01T00:00:00Z');
const EDGE = '11.0.0.2';
const REF = { apiVersion: 'v1', namespace: 'shop', name: 'web', uid: 'certificate' };

const valid = (from, until) => ({ notBefore: NOW + from * DAY, notAfter: NOW + until * DAY });
const served = (more) => ({
  ...{ subject: `CN=${NAME}`, issuer: 'CN=CA', names: [NAME], nameCount: 1, serial: '01', coversName: true },
  ...{ ...valid(-10, 80), verifyError: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE', ...more },
});
const DEFAULT = served({ subject: 'CN=TRAEFIK DEFAULT CERT', coversName: false });
const STAGING = served({ issuer: "O=(STAGING) Let's Encrypt, CN=(STAGING) Pseudo Plum E5" });
const OLDER = served({ ...valid(-70, 20), serial: '02' });
const at = (address, certificate) => ({ address, ending: 'answered', tls: { ending: 'answered', certificate } });
const condition = (holds, minutes, text = 'Reason') => ({ holds, text, since: NOW - minutes * MINUTE });
const issuer = (state, more) => ({ kind: 'Issuer', name: 'acme', state, ...more });
const step = (kind, outcome, reason) => ({ ...REF, kind, createdAt: 0, outcome, reason });
const base = {
  ...REF,
  kind: 'Certificate',
  secretName: 'tls',
  createdAt: 0,
  coversHost: true,
  failedAttempts: 0,
  steps: [],
};
const ready = (more) => ({
  ...{ ...base, issuer: issuer('ready'), ready: condition(true, 9999), ...valid(-10, 80), issuedAt: NOW - 10 * DAY },
  ...more,
});
const issuing = (minutes, more) => ({
  ...{ ...base, issuer: issuer('ready'), ready: condition(false, minutes), issuing: condition(true, minutes) },
  ...more,
});
const source = (more) => [ingress({ tls: 'terminated', tlsSecret: 'tls', ...more })];

function judge(certificate, serves, { host, ...more } = {}) {
  const https = Array.isArray(serves) ? serves : serves && [at(OWN, serves)];
  return inspectStaged({ at: NOW, https, host: { sources: source(), certificate, ...host }, ...more });
}
const WAITED = [step('CertificateRequest', 'open', 'Referenced "Issuer" not found')];
const LIMITED = [step('Order', 'failed', '429 rateLimited: retry after 2026-06-02 07:30:00 UTC')];
const behindCdn = { pod: found(EDGE), authority: found(EDGE), fetches: [OWN, EDGE].map((it) => fetched(it, [{}])) };
const wish = (more) => ({ unmetWish: { source: ingress() }, changedAt: NOW, ...more });

describe('what is named', () => {
  test.each([
    [
      'issuer-broken',
      'a ClusterIssuer of that name',
      judge(
        issuing(1, { issuer: issuer('missing', { namesakes: [{ kind: 'ClusterIssuer', namespace: '' }] }) }),
        DEFAULT,
      ),
    ],
    [
      'issuer-broken',
      'cannot be renewed.*"sealed".*expires in 80 days',
      judge(ready({ issuer: issuer('not-ready', { why: 'sealed' }) }), served()),
    ],
    ['issuer-broken', 'cannot be used', judge(issuing(60, { issuer: issuer('unknown'), steps: WAITED }), DEFAULT)],
    ['not-issued', 'ends on 2026-06-02 07:30 UTC', judge(issuing(1, { steps: LIMITED }), DEFAULT)],
    ['not-issued', 'stuck for 11 minutes', judge(issuing(11), DEFAULT)],
    ['not-issued', 'has failed', judge(issuing(1, { failedAttempts: 3 }), DEFAULT)],
    ['not-issued', 'renewal.*expires in 80 days', judge(ready({ issuing: condition(true, 60) }), served())],
    [
      'not-issued',
      'written nothing',
      judge({ ...base, issuer: issuer('ready') }, undefined, { host: { name: '*.example.com' } }),
    ],
    [
      'not-issued',
      'refused the last.*"firewall"',
      judge(undefined, served(), { host: { acme: { server: LETS_ENCRYPT, caError: 'firewall' } } }),
    ],
    ['not-issued', 'no Certificate has been made', judge(undefined, DEFAULT, { host: wish() })],
    ['served-wrong', 'default certificate of Traefik.*not loaded', judge(ready(), DEFAULT)],
    ['served-wrong', 'default', judge(ready({ issuing: condition(true, 1) }), DEFAULT)],
    ['served-wrong', 'another namespace', judge(ready({ namespace: 'other' }), DEFAULT)],
    ['served-wrong', 'a copy', judge(ready({ namespace: 'other' }), OLDER)],
    ['served-wrong', 'does not list', judge(ready({ coversHost: false }), served({ coversName: false }))],
    ['served-wrong', 'expired on 2026-05-31', judge(undefined, served(valid(-91, -1)))],
    [
      'served-wrong',
      `At ${OWN}.*default`,
      judge(ready(), [at(OWN, DEFAULT), at(EDGE, served(valid(-5, 85)))], behindCdn),
    ],
    ['served-wrong', 'port 443 is closed', judge(ready(), [{ address: OWN, ending: 'refused' }])],
    ['served-wrong', 'staging server.*names Issuer shop/acme', judge(ready(), STAGING)],
    ['served-wrong', 'staging', judge(ready({ issuedAt: NOW - 5000 }), STAGING)],
    ['served-wrong', 'without the intermediate.*Secret shop/tls', judge(undefined, served({ fromPublicCa: true }))],
    ['expiring', 'due for renewal 10 days ago', judge(ready(valid(-70, 20)), OLDER)],
    ['expiring', 'in 14 days', judge(undefined, served(valid(-76, 14)))],
  ])('%s: %s', (code, words, { broken }) => {
    expect(broken).toMatchObject({ code: `certificate-${code}`, summary: expect.stringMatching(words) });
    expect(broken.info).toBeFalsy();
  });
});

test('says which wildcard a deep name needs', () => {
  const fixFor = (name) => judge(undefined, DEFAULT, { host: { name } }).broken.fix;
  expect(fixFor('a.b.example.com')).toContain('needs *.b.example.com, and *.example.com will not do');
  expect(fixFor(NAME)).not.toContain('wildcard');
});

describe('what stays quiet', () => {
  test.each([
    ['a private CA', judge(ready(), served())],
    [
      'a whole chain to a root that is new',
      judge(ready(), served({ fromPublicCa: true, verifyError: 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY' })),
    ],
    [
      'a staging certificate behind a CDN',
      judge(ready(), [at(OWN, STAGING), at(EDGE, served(valid(-5, 85)))], behindCdn),
    ],
    ['a staging certificate that is being replaced', judge(issuing(1), STAGING)],
    ['one that has just been replaced', judge(ready({ ...valid(0, 90), issuedAt: NOW - 5000 }), STAGING)],
    ['a young issuance', judge(issuing(9), DEFAULT)],
    [
      'an issuer that was just mended',
      judge(issuing(60, { issuer: issuer('ready', { changedAt: NOW }), steps: WAITED }), DEFAULT),
    ],
    ['a late renewal that has begun', judge(ready({ ...valid(-70, 20), issuing: condition(true, 2) }), OLDER)],
    ['a certificate issued seconds ago', judge(ready({ issuedAt: NOW - 5000 }), DEFAULT)],
    ['an observation from before the renewal', judge(ready({ issuedAt: NOW + DAY }), OLDER)],
    ["a CDN's own", judge(ready(), [at(OWN, served()), at(EDGE, OLDER)], behindCdn)],
    ["a load balancer's own", judge(ready({ revision: 5 }), served({ ...valid(-200, 195), issuer: 'O=Amazon' }))],
    ['a host with no TLS', judge(undefined, DEFAULT, { host: { sources: [ingress()] } })],
    [
      'a pinned backend',
      judge(undefined, served({ issuer: `CN=${NAME}`, coversName: false }), {
        host: { sources: source({ tls: 'passthrough' }) },
      }),
    ],
    ['a short life, half gone', judge(undefined, served(valid(-3, 3)))],
    ['an annotation on a host that is served', judge(undefined, served(), { host: wish({ changedAt: 0 }) })],
    [
      'a name with no record that only a Certificate asks for',
      judge(ready(), undefined, { host: { sources: [] }, pod: found(), authority: found() }),
    ],
  ])('%s', (_, { broken }) => {
    expect(broken).toBeUndefined();
  });

  test('what an old agent cannot see is listed as not checked', () => {
    expect(certificateGapOf(judge(ready(), undefined).chain)).toMatch(/too old/);
    expect(certificateGapOf(judge(ready(), served()).chain)).toBeUndefined();
  });
});
