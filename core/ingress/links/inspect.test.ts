import { expect, test } from 'vitest';
import { RCODE } from '../../probes/answer.ts';
import type { Fetch, Hop } from '../../probes/observation.ts';
import { inspect, LINKS } from './inspect.ts';
import {
  denied,
  fetched,
  found,
  ingress,
  inspectStaged,
  issuing,
  LETS_ENCRYPT,
  NAME,
  OWN,
  PATH,
  PRIVATE_SERVER,
  page,
  type Staging,
} from './test-observations.ts';

const OTHER = '11.0.0.2';
const INSIDE = '10.0.0.1';
const IPV6 = '2600::1';

const KEY = { body: 'exact' } as const;
const NOT_FOUND = { status: 404 };
const TO_HTTPS = { status: 301, location: `https://${NAME}${PATH}` };
const TO_LOGIN = { status: 302, location: 'https://sso.example.com/start' };
const OUT_OF_REACH = { ...found(), ending: 'timeout' } as const;

const live = { acme: issuing() };
const solverDown = { acme: issuing({ solver: { service: 'solver', readyEndpoints: 0 } }) };
const renewing = { acme: { server: LETS_ENCRYPT, method: 'HTTP-01' } } as const;
const dns01 = { acme: { server: LETS_ENCRYPT, method: 'DNS-01' } } as const;
const dualStack: Staging['probe'] = { families: ['A', 'AAAA'] };
const noRecord = { pod: denied(), authority: denied() };
const noAddress = (warnings: string[] = []) => [ingress({ addresses: [], tlsSecret: 'tls', warnings })];

const classless = [ingress({ addresses: [], unadmitted: { why: 'no-class', classes: [] } })];

const at = (...addresses: string[]) => ({ pod: found(...addresses), authority: found(...addresses) });
const gets = (hops: Partial<Hop>[], more?: Partial<Fetch>) => ({ fetches: [fetched(OWN, hops, more)] });
const gives = (address: string, hop: Partial<Hop>) => fetched(address, [hop]);
const silent = (address: string, ending: Hop['ending'], port443 = ending) =>
  fetched(address, [{ ending, connected: false, status: 0 }], { port443 });
const behindNat = (outer: Fetch) => ({
  ...at(outer.address),
  ownAddresses: [INSIDE],
  fetches: [outer, gives(INSIDE, KEY)],
});
const privately = { ...at(INSIDE), ownAddresses: [INSIDE], fetches: [gives(INSIDE, KEY)] };
const aliased = { ...privately, authority: { ...found(INSIDE), alias: 'lb.example.net' } };

const BROKEN: Record<string, [title: string, staging: Staging, says: RegExp][]> = {
  'ingress-not-admitted': [
    ['no class, before the missing record', { host: { sources: classless }, ...noRecord, fetches: [] }, /no class/],
  ],
  'acme-name-not-issuable': [
    [
      'no public suffix, before its missing record',
      { host: { ...live, name: 'app.corp.internal' }, ...noRecord },
      /\.internal is not/,
    ],
    ['a wildcard over HTTP-01', { host: { ...renewing, name: '*.example.com' } }, /wildcard/],
    ['only reserved addresses', { host: live, ...privately }, /reserved addresses \(10.0.0.1\)/],
    ['an alias that is private in public too', { host: live, ...aliased, others: [found(INSIDE)] }, /reserved/],
  ],
  'ingress-no-address': [
    [
      'no controller, before the missing record',
      { host: { sources: noAddress() }, ...noRecord, fetches: [] },
      /nothing serves/,
    ],
    [
      'an empty Secret',
      { host: { ...live, sources: noAddress(['no certificate k8s-ssl-e3b0c44298fc1c14']) }, ...noRecord, fetches: [] },
      /in a circle.*k8s-ssl-e3b0.*inferred/s,
    ],
  ],
  'domain-not-registered': [
    [
      'a denial from the suffix',
      { pod: denied({ soaZone: 'com' }), authority: denied({ soaZone: 'com' }) },
      /example.com does not exist/,
    ],
  ],
  'host-record-missing': [
    ['NXDOMAIN', noRecord, /no address record in the zone example.com.*leads to 11.0.0.1/s],
    ['no data', at(), /no address record/],
    ['a spared cache', { pod: undefined, authority: denied() }, /was not asked/],
    [
      'an alias into an unregistered domain',
      { pod: denied(), authority: denied({ alias: 'lb.gone.com', soaZone: 'com' }) },
      /alias of lb.gone.com/,
    ],
    ['the authority out of reach', { pod: denied(), authority: OUT_OF_REACH }, /missing or cached/],
    ['a private zone and a public CA', { host: live, authority: denied() }, /though pods resolve it/],
  ],
  'host-record-negative-cached': [
    ['at the pod', { pod: denied({ ttl: 25 }) }, /up to 25 s/],
    ['at a public resolver', { others: [denied({ server: '11.0.0.8' })] }, /behind 11.0.0.8/],
  ],
  'host-record-wrong-target': [
    [
      'an old load balancer',
      { host: live, ...at(OTHER), fetches: [gives(OTHER, NOT_FOUND), gives(OWN, KEY)] },
      /A record.*11.0.0.2/,
    ],
    [
      'one dead address of two',
      { ...at(OWN, OTHER), fetches: [gives(OWN, NOT_FOUND), silent(OTHER, 'timeout')] },
      /remove 11.0.0.2/,
    ],
    [
      'a stale AAAA',
      { host: live, probe: dualStack, ...at(OWN, IPV6), fetches: [gives(OWN, KEY), gives(IPV6, NOT_FOUND)] },
      /AAAA record/,
    ],
  ],
  'split-horizon': [
    [
      'a dead inside address',
      { pod: found(INSIDE), fetches: [silent(INSIDE, 'timeout'), gives(OWN, NOT_FOUND)] },
      /resolves to 10.0.0.1/,
    ],
    ['a private zone that lacks the host', { pod: denied({ soaServer: 'ns.corp.internal' }) }, /sees another zone/],
    [
      'a denial that may also be cached',
      { pod: denied(), authority: OUT_OF_REACH, others: [found(OWN)] },
      /cached.*another zone/,
    ],
  ],
  'ingress-unreachable': [
    ['a refusal', { host: renewing, fetches: [silent(OWN, 'refused', 'answered')] }, /port is closed/],
    ['silence on port 80 alone', { host: renewing, fetches: [silent(OWN, 'timeout', 'answered')] }, /port is closed/],
    ['silence', { host: renewing, fetches: [silent(OWN, 'timeout')] }, /either a firewall.*or hairpin/],
    ['a refusal on both ports, without ACME', { fetches: [silent(OWN, 'refused')] }, /takes no connection/],
    [
      'silence in front of a private address',
      { host: live, ...behindNat(silent(OTHER, 'timeout')) },
      /most likely hairpin/,
    ],
    [
      'no route in front of a private address',
      { host: live, ...behindNat(silent(OTHER, 'unreachable')) },
      /most likely hairpin/,
    ],
    [
      'no route in an IPv6 cluster',
      { host: renewing, probe: { families: ['AAAA'] }, ...at(IPV6), fetches: [silent(IPV6, 'unreachable')] },
      /2600::1/,
    ],
    [
      'a record for a link-local address',
      { ...at('169.254.1.1'), ownAddresses: [], fetches: [fetched('169.254.1.1', [], { port443: undefined })] },
      /loopback/,
    ],
  ],
  'proxy-protocol-mismatch': [
    ['a dropped request', gets([{ ending: 'closed' }], { worksWithProxyLine: true }), /PROXY/],
  ],
  'acme-redirect-broken': [
    [
      'a loop, for any token',
      { host: renewing, ...gets([TO_HTTPS, TO_HTTPS], { end: 'loop' }) },
      /loop.*GET http:.*GET https:/s,
    ],
    ['a loop, solver or not', { host: solverDown, ...gets([TO_HTTPS, TO_HTTPS], { end: 'loop' }) }, /loop/],
    ['a lost path', { host: live, ...gets([{ status: 301, location: `https://${NAME}/` }, {}]) }, /loses the path/],
    ['no key behind HTTPS', { host: live, ...gets([TO_HTTPS, NOT_FOUND]) }, /gives 404/],
  ],
  'acme-path-blocked': [
    ['a 401', { host: live, ...gets([{ status: 401 }]) }, /gets 401/],
    ['a 403 at a CDN', { host: live, ...behindNat(gives(OTHER, { status: 403 })) }, /gets 403/],
    ['a login form', { host: live, ...gets([{ loginForm: true }]) }, /login page/],
    ['a redirect to a login', { host: live, ...gets([TO_LOGIN, {}]) }, /login at https:..sso/],
  ],
  'acme-solver-unrouted': [
    ['never presented', { host: { acme: issuing({ presented: false }) }, ...gets([NOT_FOUND]) }, /not presented/],
    ['no ready solver', { host: solverDown, ...gets([{ status: 503 }]) }, /no ready pod/],
    ['no ready solver behind a redirect', { host: solverDown, ...gets([TO_HTTPS, { status: 503 }]) }, /no ready pod/],
    [
      'no ready solver, and a proxy that waits for it',
      { host: solverDown, ...gets([{ ending: 'timeout' }]) },
      /no ready pod/,
    ],
    ['a 404', { host: live, ...gets([NOT_FOUND]) }, /gets 404/],
    ['a wrong body', { host: live, ...gets([{}]) }, /not the key/],
  ],
  'ingress-backend-down': [['a 502', { pages: [page('/', 502)] }, /answers 502/]],
};

const textOf = (staging: Staging) => {
  const { summary, evidence = [], fix } = inspectStaged(staging).broken ?? {};
  return [summary, ...evidence, fix].join('\n');
};

test.each(Object.entries(BROKEN).flatMap(([code, rows]) => rows.map((row) => [code, ...row] as const)))(
  '%s: %s',
  (code, _, staging, says) => {
    const { broken } = inspectStaged(staging);
    expect([broken?.code, broken?.info ?? false]).toEqual([code, false]);
    expect(textOf(staging)).toMatch(says);
  },
);

test('every link has a case, here or with the tests of certificates and DNS-01', () => {
  const codes = LINKS.map(({ code }) => code).filter((code) => !/^(certificate|acme-dns01)-/.test(code));
  expect(Object.keys(BROKEN)).toEqual(codes);
});

test.each<[string, Staging]>([
  ['a live Challenge that gets its key', { host: live }],
  ['a CDN', { host: live, ...behindNat(gives(OTHER, KEY)) }],
  [
    'a CDN that answers each asker differently',
    { host: live, pod: found(OTHER), fetches: [gives(OTHER, KEY), gives(OWN, KEY)] },
  ],
  ['a CDN that blocks an invented token', { host: renewing, ...behindNat(gives(OTHER, { status: 403 })) }],
  [
    'NAT with a private view in place of a hairpin',
    { host: live, ...behindNat(silent(OTHER, 'timeout')), pod: found(INSIDE) },
  ],
  ['a private zone', { ...privately, authority: denied({ soaZone: 'com' }) }],
  ['a private zone that a public resolver lacks', { ...privately, others: [denied({ soaServer: 'ns.example.net' })] }],
  ['an alias whose target has a private view', { host: live, ...aliased }],
  ['an alias whose target is public in public', { host: live, ...aliased, others: [found(OWN)] }],
  ['a wildcard host', { host: { ...dns01, name: '*.example.com' }, pod: undefined, authority: undefined, fetches: [] }],
  ['DNS-01 in a private zone', { host: dns01, ...privately, authority: denied() }],
  ['DNS-01 with a private address', { host: dns01, ...privately }],
  ['DNS-01 with port 80 closed', { host: dns01, fetches: [silent(OWN, 'refused', 'answered')] }],
  [
    'a private CA with a private name',
    { host: { name: 'app.corp.internal', acme: issuing({}, PRIVATE_SERVER) }, ...privately },
  ],
  ['a 404 for an invented token', { host: renewing, ...gets([NOT_FOUND]) }],
  ['a login for an invented token', { host: renewing, ...gets([TO_LOGIN, { loginForm: true }]) }],
  ['a login that loops without cookies', { host: renewing, ...gets([TO_LOGIN, TO_LOGIN], { end: 'loop' }) }],
  [
    'a redirect for an invented token',
    { host: renewing, ...gets([{ status: 303, location: `https://${NAME}/` }, {}]) },
  ],
  ['a redirect to HTTPS with the solver behind it', { host: live, ...gets([TO_HTTPS, KEY]) }],
  ['a response that is slower than a probe', { host: live, ...gets([{ ending: 'timeout' }]) }],
  ['a key that is served though the solver is down', { host: solverDown }],
  ['an AAAA record, for pods without IPv6', { ...at(OWN, IPV6), fetches: [gives(OWN, KEY), silent(IPV6, 'timeout')] }],
  [
    'an AAAA record, for pods whose IPv6 has no way out',
    { probe: dualStack, ...at(OWN, IPV6), fetches: [gives(OWN, KEY), silent(IPV6, 'unreachable')] },
  ],
  ['the authority out of reach', { host: live, authority: OUT_OF_REACH }],
  ['a public resolver that fails', { others: [denied({ rcode: RCODE.servfail })] }],
])('healthy: %s', (_, staging) => {
  expect(inspectStaged(staging).broken).toBeUndefined();
});

test.each<[string, Staging, string]>([
  ['a host that is served with no address in its status', { host: { sources: noAddress() } }, 'ingress-no-address'],
  ['NAT with no hairpin, where nothing needs one', behindNat(silent(OTHER, 'timeout')), 'ingress-unreachable'],
  ['an allow-list, without ACME', { fetches: [silent(OWN, 'timeout')] }, 'ingress-unreachable'],
  ['a CDN that pods have no route to', behindNat(silent(OTHER, 'unreachable')), 'ingress-unreachable'],
])('only a remark: %s', (_, staging, code) => {
  expect(inspectStaged(staging).broken).toMatchObject({ code, info: true });
});

test('a remark hides no later break', () => {
  const { broken } = inspectStaged({ host: { ...live, sources: noAddress() }, ...gets([{ status: 401 }]) });
  expect(broken?.code).toBe('acme-path-blocked');
});

test('an observation is judged afresh when its host changes', () => {
  const { chain, broken } = inspectStaged({ host: live, ...gets([{ status: 503 }]) });
  expect(broken?.summary).toMatch(/gets 503/);
  const probe = { ...chain.probe, host: { ...chain.host, ...solverDown } };
  expect(inspect(probe, chain.seen).broken?.summary).toMatch(/no ready pod/);
});

test('two verdicts are given only where they differ', () => {
  const seeOther = gets([{ ...TO_HTTPS, status: 303 }, KEY]);
  expect(textOf({ host: live, ...seeOther })).toMatch(/self check would get the key\nthe CA's validation would fail/);
  expect(inspectStaged({ host: { acme: issuing({}, PRIVATE_SERVER) }, ...seeOther }).broken).toBeUndefined();
  expect(textOf({ host: live, ...gets([{ body: 'trailing-whitespace' }]) })).toMatch(
    /self check would fail.*\nthe CA's validation would get the key/,
  );
  expect(textOf({ host: live, ...gets([NOT_FOUND]) })).not.toMatch(/self check/);
});

test.each<[string, Staging]>([
  ['host-record-missing', { pod: denied({ ttl: 0 }), authority: OUT_OF_REACH }],
  ['host-record-negative-cached', { pod: denied({ ttl: 0 }) }],
])('the fix for %s asks for no wait of zero', (code, staging) => {
  const fix = expect.stringMatching(/wait a few seconds/i);
  expect(inspectStaged(staging).broken).toMatchObject({ code, fix });
});
