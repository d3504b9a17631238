import { ELSEWHERE, PRIVATE_ADDRESS, SOLVER_PORT, ZONE } from './network.ts';

export interface SetUp {
  title: string;
  /** The body of nginx's server block on each port. Without one the port is closed. */
  http?: string;
  https?: string;
  listenFlags?: string;
  allowedRanges?: string[];
  /** What Pebble says. Stated, so that a slip in the set-up cannot pass as agreement. */
  pebble: 'valid' | RegExp;
  cause?: string;
  /** Why we give no verdict for a private CA. */
  unknown?: string;
  /** The same for a public CA. */
  unknownInPublic?: string;
  /** Where Pebble is stricter than the private CA that we assume. */
  pebbleAlone?: string;
  /** Where Let's Encrypt decides the other way than Pebble. */
  letsEncrypt?: { differs: string; cause: string };
}

const REDIRECT = 'acme-redirect-broken';
const BLOCKED = 'acme-path-blocked';
const UNROUTED = 'acme-solver-unrouted';

const PASS_ON = `proxy_pass http://127.0.0.1:${SOLVER_PORT};`;
export const SOLVER = `location /.well-known/acme-challenge/ { ${PASS_ON} }`;
const LOGIN_FORM = `return 200 '<form method="post"><input name="p" type="password"></form>';`;
const TO_HTTPS = 'return 301 https://$host$request_uri;';

const redirectTo = (origin: string): string => `return 301 ${origin}$request_uri;`;

function withTail(tail: string): string {
  return `location /.well-known/ { ${PASS_ON} addition_types *; add_after_body /tail; }
    location = /tail { return 200 "${tail}"; }`;
}

function chainOf(redirects: number): string {
  const steps = Array.from(
    { length: redirects },
    (_, step) => `if ($args = "${step || ''}") { return 302 $uri?${step + 1}; }`,
  );
  return `${steps.join('\n')} ${SOLVER}`;
}

export const SET_UPS: SetUp[] = [
  { title: 'a plain solver', http: SOLVER, pebble: 'valid' },
  { title: 'a redirect to HTTPS with a self-signed certificate', http: TO_HTTPS, https: SOLVER, pebble: 'valid' },
  { title: 'a redirect to another host', http: redirectTo(`http://${ELSEWHERE.name}`), pebble: 'valid' },
  { title: 'a redirect to HTTPS on another host', http: redirectTo(`https://${ELSEWHERE.name}`), pebble: 'valid' },
  { title: 'a redirect to a public IP literal', http: redirectTo(`http://${ELSEWHERE.address}`), pebble: 'valid' },
  ...[302, 307, 308].map(
    (status): SetUp => ({
      title: `a ${status}`,
      http: `return ${status} https://$host$request_uri;`,
      https: SOLVER,
      pebble: 'valid',
    }),
  ),
  {
    title: 'a 303',
    http: 'return 303 https://$host$request_uri;',
    https: SOLVER,
    pebble: 'valid',
    letsEncrypt: { differs: 'follows no 303', cause: REDIRECT },
  },
  {
    title: 'a relative redirect to a path that looks like a login, and gives the key',
    http: `absolute_redirect off; location /.well-known/ { return 302 /auth$uri; }
      location /auth/ { proxy_pass http://127.0.0.1:${SOLVER_PORT}/; }`,
    pebble: 'valid',
  },
  {
    title: 'a password on all but the challenge path',
    http: `location / { return 401; } ${SOLVER}`,
    pebble: 'valid',
  },
  { title: '9 redirects', http: chainOf(9), pebble: 'valid' },
  ...[10, 11].map(
    (redirects): SetUp => ({
      title: `${redirects} redirects`,
      http: chainOf(redirects),
      pebble: /stopped after 10 redirects/,
      cause: REDIRECT,
      // cert-manager's self check still gives up, so the cause stays.
      letsEncrypt: { differs: 'follows 11 redirects', cause: REDIRECT },
    }),
  ),
  { title: '12 redirects', http: chainOf(12), pebble: /stopped after 10 redirects/, cause: REDIRECT },
  { title: '20 redirects', http: chainOf(20), pebble: /stopped after 10 redirects/, cause: REDIRECT },
  { title: 'a loop', http: TO_HTTPS, https: TO_HTTPS, pebble: /stopped after 10 redirects/, cause: REDIRECT },
  {
    title: 'a redirect that loses the path',
    http: 'return 301 https://$host/;',
    https: `location / { return 200 welcome; } ${SOLVER}`,
    pebble: /did not match/,
    cause: REDIRECT,
  },
  { title: 'HTTPS without the solver', http: TO_HTTPS, https: 'return 404;', pebble: /404/, cause: REDIRECT },
  { title: 'a redirect to a closed port 443', http: TO_HTTPS, pebble: /connection refused/, cause: REDIRECT },
  {
    title: 'a redirect to a name with no record',
    http: redirectTo(`http://gone.${ZONE}`),
    pebble: /resolve/,
    cause: REDIRECT,
  },
  { title: 'a redirect to FTP', http: redirectTo('ftp://$host'), pebble: /unsupported protocol/, cause: REDIRECT },
  { title: 'a 401', http: 'return 401;', pebble: /401/, cause: BLOCKED },
  { title: 'an allow-list', http: `deny all; ${SOLVER}`, pebble: /403/, cause: BLOCKED },
  { title: 'a 403 behind HTTPS', http: TO_HTTPS, https: 'return 403;', pebble: /403/, cause: BLOCKED },
  { title: 'a login page', http: LOGIN_FORM, pebble: /did not match/, cause: BLOCKED },
  {
    title: 'a redirect to a login',
    http: 'location / { return 302 /oauth2/start?rd=$uri; } location /oauth2/ { return 200 "Choose an account"; }',
    pebble: /did not match/,
    cause: BLOCKED,
  },
  { title: 'a 404', http: 'return 404;', pebble: /404/, cause: UNROUTED },
  { title: 'a 502', http: 'location / { proxy_pass http://127.0.0.1:8090; }', pebble: /502/, cause: UNROUTED },
  { title: 'a wrong body', http: 'return 200 welcome;', pebble: /did not match/, cause: UNROUTED },
  { title: 'an empty body', http: 'return 200 "";', pebble: /did not match/, cause: UNROUTED },
  { title: 'the key and more', http: withTail('\\nmore'), pebble: /did not match/, cause: UNROUTED },
  // With any whitespace there is a cause, as cert-manager's self check trims nothing.
  { title: 'a trailing newline', http: withTail('\\r\\n'), pebble: 'valid', cause: UNROUTED },
  {
    title: 'trailing whitespace up to 127 bytes',
    http: withTail('\\n'.repeat(40)),
    pebble: 'valid',
    cause: UNROUTED,
  },
  {
    title: 'trailing whitespace up to 128 bytes',
    http: withTail('\\n'.repeat(41)),
    pebble: 'valid',
    cause: UNROUTED,
    letsEncrypt: { differs: 'refuses a body of 128 bytes', cause: UNROUTED },
  },
  {
    title: 'a trailing space',
    http: withTail(' '),
    pebble: /did not match/,
    cause: UNROUTED,
    pebbleAlone: 'trims only CR, LF and tab, and the agent does not report which whitespace it saw',
    letsEncrypt: { differs: 'trims spaces too', cause: UNROUTED },
  },
  { title: 'a closed port 80', https: SOLVER, pebble: /connection refused/, cause: 'ingress-unreachable' },
  { title: 'a dropped connection', http: 'return 444;', pebble: /EOF|reset/, cause: 'ingress-unreachable' },
  {
    title: 'the PROXY protocol',
    http: SOLVER,
    listenFlags: 'proxy_protocol',
    pebble: /EOF|reset/,
    cause: 'proxy-protocol-mismatch',
  },
  {
    title: 'a redirect to another port',
    http: redirectTo(`http://${ELSEWHERE.name}:8080`),
    pebble: 'valid',
    unknown: 'agents dial only ports 80 and 443',
    letsEncrypt: { differs: 'follows only to ports 80 and 443', cause: REDIRECT },
  },
  {
    title: 'a redirect to a private IP literal',
    http: redirectTo(`http://${PRIVATE_ADDRESS}`),
    pebble: 'valid',
    unknown: 'agents follow to a private address only where allowed',
    letsEncrypt: { differs: 'follows to no private address', cause: REDIRECT },
  },
  {
    title: 'a redirect to an allowed private IP literal',
    http: redirectTo(`http://${PRIVATE_ADDRESS}`),
    allowedRanges: ['10.0.0.0/8'],
    pebble: 'valid',
    letsEncrypt: { differs: 'follows to no private address', cause: REDIRECT },
  },
  {
    title: 'a redirect to a name with no public suffix',
    http: redirectTo(`http://${ELSEWHERE.privateName}`),
    pebble: 'valid',
    letsEncrypt: { differs: 'follows only to public suffixes', cause: REDIRECT },
  },
  {
    title: 'a redirect to a public name with an allowed private address',
    http: redirectTo(`http://intranet.${ZONE}`),
    allowedRanges: ['10.0.0.0/8'],
    pebble: 'valid',
    unknownInPublic: "Let's Encrypt discards private addresses, but may be given another than pods are",
  },
];
