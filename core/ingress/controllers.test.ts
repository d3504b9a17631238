import { describe, expect, test } from 'vitest';
import {
  fetched,
  ingress,
  inspectStaged,
  issuing,
  LETS_ENCRYPT,
  NAME,
  OWN,
  PATH,
  page,
} from './links/test-observations.ts';
import { pageGaps } from './pages.ts';
import { requestGaps } from './request-gaps.ts';
import { pagesToTest } from './rules.ts';

const to = (path, service, lacks) => {
  const state = lacks ? { lacks, summary: `It lacks its ${lacks}.`, evidence: [], fix: 'Mend it.' } : 'fine';
  return { path, backends: [{ namespace: 'shop', service, port: 'http', servicePort: 80, state }] };
};
const ROOT = [to('/', 'web')];
const TRAEFIK = 'traefik.io/ingress-controller';

function verdict(staging) {
  const { broken } = inspectStaged(staging);
  return broken && !broken.info ? [broken.code, broken.summary, ...broken.evidence, broken.fix].join('\n') : 'no fault';
}
const judged = (source, ...pages) => verdict({ host: { sources: [ingress({ rules: ROOT, ...source })] }, pages });

describe('admission', () => {
  const classless = { addresses: [], unadmitted: { why: 'no-class', classes: ['nginx'] } };
  const unknown = { unadmitted: { why: 'unknown-class', classes: [], name: 'x', byAnnotation: false } };
  const annotated = { unadmitted: { ...unknown.unadmitted, byAnnotation: true } };

  test.each([
    ['no class, and the default backend', classless, page('/', 404), /not-admitted.*"ingressClassName":"nginx"/s],
    ['no class, but served', classless, page('/', 200), /^no fault/],
    ["no class, and the application's own 404", classless, page('/', 404, 30), /^no fault/],
    ['no class, but an address', { ...classless, addresses: [OWN] }, page('/', 404), /^no fault/],
    [
      'no class, but a controller complains',
      { ...classless, warnings: ['Sync: quota'] },
      page('/', 404),
      /^ingress-no-address/,
    ],
    ['an unknown class, with a stale address', unknown, page('/', 404), /not-admitted.*class "x"/s],
    ['an unknown class that is served', unknown, page('/', 200), /^no fault/],
    ['an annotation that needs no IngressClass', annotated, page('/', 404), /^no fault/],
    ['a 404 that Traefik and Go share', { addresses: [], controller: TRAEFIK }, page('/', 404, 19, 19), /^no fault/],
    ['a good class, and the default backend', { addresses: [] }, page('/', 404), /^ingress-no-address/],
    [
      'a refusal, though another serves',
      { unadmitted: { why: 'refused', said: 'Taken' } },
      page('/', 200),
      /\(Taken\)/,
    ],
    ['a status that is never written', { unadmitted: { why: 'no-status', gateway: 'g' } }, page('/', 200), /^no fault/],
  ])('%s', (_, source, answer, says) => {
    expect(judged(source, answer)).toMatch(says);
  });

  test('sees through a stale address where the certificate is wrong too', () => {
    const host = { sources: [ingress({ rules: ROOT, ...classless, addresses: [OWN], tls: 'terminated' })] };
    const certificate = { subject: 'CN=default', issuer: 'CN=default', names: [], coversName: false };
    const https = [{ address: OWN, ending: 'answered', tls: { ending: 'answered', certificate } }];
    expect(verdict({ host, https, pages: [page('/', 404)] })).toMatch(/^ingress-not-admitted/);
    const { chain } = inspectStaged({ host, pages: [page('/', 404)] });
    expect(pageGaps(chain, true)).toEqual([expect.stringMatching(/cannot tell whether their Ingress is served/)]);
  });
});

describe("Traefik's annotations", () => {
  const routed = (middlewares, entryPoints = []) => ({ tls: 'terminated', router: { middlewares, entryPoints } });
  const plain = page('/', 404, 19, 19);
  const secure = { ...plain, hops: [{ ...plain.hops[0], url: `https://${NAME}/` }] };

  test.each([
    ['no namespace', routed(['strip@kubernetescrd']), plain, /not-admitted.*"strip@kubernetescrd".*shop-NAME/s],
    ['no provider', routed(['a@file', 'shop-strip']), plain, /not-admitted.*"shop-strip"/s],
    ['a misspelt provider', routed(['shop-strip@kubernetes-crd']), plain, /not-admitted/],
    ['a slash', routed(['shop/strip-it@kubernetescrd']), plain, /not-admitted/],
    ['sound names', routed(['shop-a@kubernetescrd', 'shop_a@kubernetescrd', 'a@file']), plain, /^no fault/],
    ['a controller that ignores them', routed(['strip']), page('/', 404), /^no fault/],
    ['only the plain entry point', routed([], ['web']), secure, /not-admitted.*entrypoints.*websecure/s],
    ['both entry points', routed([], ['web', 'websecure']), secure, /^no fault/],
    ["a Go program's 404 over plain HTTP", routed([], ['web']), plain, /^no fault/],
  ])('%s', (_, source, answer, says) => {
    expect(judged(source, answer)).toMatch(says);
  });

  test('points to them where it cannot tell', () => {
    const host = { sources: [ingress({ rules: ROOT, ...routed(['shop-a@kubernetescrd']) })] };
    expect(pageGaps(inspectStaged({ host, pages: [plain] }).chain, true)).toEqual([
      expect.stringMatching(/middlewares/),
    ]);
  });
});

test('blames a backend that wants HTTPS only for an HTTPS URL that redirects to itself', () => {
  const loop = (...urls) =>
    verdict({
      fetches: [
        fetched(
          OWN,
          urls.map((location) => ({ status: 307, location })),
          { end: 'loop' },
        ),
      ],
    });
  const [plain, secure] = ['http', 'https'].map((scheme) => `${scheme}://${NAME}${PATH}`);
  expect(loop(secure, secure)).toMatch(/redirect-broken.*backend-protocol=HTTPS/s);
  expect(loop(secure, plain)).toMatch(/redirect-broken.*Redirect in one place only/s);
});

describe('backends', () => {
  const root = (lacks) => ({ rules: [to('/', 'web', lacks)] });
  const secure = { rules: [{ path: '/', backends: [{ ...ROOT[0].backends[0], port: 'https' }] }] };
  const api = { rules: [...ROOT, to('/api', 'api', 'service')] };

  test.each([
    [
      'no endpoint',
      root('endpoint'),
      page('/', 503),
      /backend-down.*lacks its endpoint.*whydns reach web:80 -n shop$/s,
    ],
    ['a Service that looks fine', root(), page('/', 502), /has a ready endpoint.*reach http:\/\/web:80\/ -n shop$/s],
    ["a Gateway's 500", root('service'), page('/', 500), /answers 500/],
    ['a missing ReferenceGrant', { unresolved: 'RefNotPermitted' }, page('/', 500), /RefNotPermitted/],
    ["an application's 500", root(), page('/', 500), /^no fault/],
    ["Traefik's 500 for a TLS port", secure, page('/', 500, 21), /backend-down.*ServersTransport/s],
    ['the same text from a plain port', root(), page('/', 500, 21), /^no fault/],
    ["an application's 500 on a TLS port", secure, page('/', 500), /^no fault/],
    ['plain HTTP to a TLS port', secure, page('/', 400, 48), /backend-down.*backend-protocol/s],
    ['a demand for a client certificate', secure, page('/', 400, 230), /^no fault/],
    ["Traefik's 404", root('endpoint'), page('/', 404, 19, 19), /404 for \/, from the controller's default/],
    [
      'the same where Traefik writes no address',
      { ...root('service'), addresses: [] },
      page('/', 404, 19, 19),
      /backend-down/,
    ],
    ['a targetPort that the controller accepts', root('port'), page('/', 404, 30), /^no fault/],
    ['a redirect that needs no backend', root('service'), page('/', 301), /^no fault/],
    ['an activator', { ...root('endpoint'), controller: TRAEFIK }, page('/', 200), /^no fault/],
    ['one path of two', api, page('/api', 503), /sends \/api to the Service shop\/api/],
    ['a path that only begins alike', api, page('/apiary', 503), /sends \/ to the Service shop\/web/],
    ['a path that Traefik drops', { ...api, controller: TRAEFIK }, page('/api', 200), /backend of a shorter path/],
  ])('%s', (_, source, answer, says) => {
    expect(judged(source, answer)).toMatch(says);
  });

  test('does not pass over a 500 that it cannot explain', () => {
    const { chain } = inspectStaged({ host: { sources: [ingress(root())] }, pages: [page('/', 500)] });
    expect(pageGaps(chain, true)).toEqual([expect.stringMatching(/answers 500/)]);
  });

  test('counts the answer over HTTPS only for a host that has TLS', () => {
    const https = [{ address: OWN, ending: 'answered', http: { ending: 'answered', status: 503 } }];
    const withTls = (tls) => verdict({ host: { sources: [ingress({ rules: ROOT, tls })] }, https });
    expect([withTls('terminated'), withTls(undefined)]).toEqual([expect.stringMatching(/answers 503/), 'no fault']);
  });

  test('requests one path for each backend, the broken ones first', () => {
    const rules = [to('/shop', 'web'), ...api.rules];
    expect(pagesToTest({ sources: [ingress({ rules })] }).map(({ path }) => path)).toEqual(['/api', '/']);
  });
});

describe('user agents', () => {
  const gets = (status) =>
    fetched(OWN, [status === 200 ? { body: 'exact' } : status ? { status } : { ending: 'closed', status: 0 }]);
  const renewing = { server: LETS_ENCRYPT, method: 'HTTP-01' };
  const selfCheck = (status) => issuing({ reason: `Waiting: wrong status code '${status}', expected '200'` });
  const failed = (status) => ({
    ...renewing,
    caError: `403 urn:ietf:params:acme:error:unauthorized: ${OWN}: Invalid response from http://${NAME}${PATH}: ${status}`,
  });

  test.each([
    ['only ours is refused', issuing(), [403, 200, 200], /^no fault/],
    ['only ours is dropped', renewing, [0, 404, 404], /^no fault/],
    ["the CA's is refused", issuing(), [200, 200, 403], /path-blocked.*gets 403 when it has the CA's/s],
    ["cert-manager's is dropped", issuing(), [200, 0, 200], /path-blocked.*dropped.*cert-manager's/s],
    ["the CA's is refused before a renewal", renewing, [404, 404, 403], /bot filter/],
    ['all are refused for an invented token', renewing, [403, 403, 403], /^no fault/],
    ['cert-manager reports a refusal', selfCheck(403), [200, 200, 200], /path-blocked.*self check gets 403/s],
    ['cert-manager is not refused as we are', selfCheck(404), [403, 403, 403], /^(?!acme-path-blocked)/],
    ['the CA reports a refusal', failed(403), [404, 404, 404], /path-blocked.*the CA got 403/s],
    ['the CA reports something else', failed(404), [404, 404, 404], /^(?!acme-path-blocked)/],
  ])('%s', (_, acme, [own, asSelfCheck, asCa], says) => {
    const fetches = [{ ...gets(own), asSelfCheck: gets(asSelfCheck), asCa: gets(asCa) }];
    expect(verdict({ host: { acme }, fetches })).toMatch(says);
  });
});

test("lists what an old agent's probe leaves out", () => {
  const { chain } = inspectStaged({ host: { acme: issuing(), sources: [ingress({ rules: ROOT })] } });
  expect([...pageGaps(chain, true), ...requestGaps(chain, true)]).toEqual([
    expect.stringMatching(/backends.*too old/),
    expect.stringMatching(/user agents.*too old/),
  ]);
});

test.each([[undefined], [{ method: 'DNS-01' }], [{}]])('gives no advice about port 80 with %j', (acme) => {
  const closed = (ending) => fetched(OWN, [{ ending, connected: false }], { port443: ending });
  for (const fetch of [closed('refused'), closed('timeout'), closed('unreachable')]) {
    const { summary, fix } = inspectStaged({ host: { acme }, fetches: [fetch] }).broken;
    expect(summary + fix).not.toMatch(/port 80|HTTP-01|challenge/);
  }
});
