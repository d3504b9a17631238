import { expect, test } from 'vitest';
import { MAX_CONFIG_BYTES, parseConfig } from './parse.ts';

const CLEAN = `intervals:
  round: 10s
excludedNamespaces: [shop]
names:
  - name: db.example.com
    expect: [192.0.2.7]
targets:
  - tcp: db.example.com:5432
`;
const CONFIG = {
  intervals: { round: 10_000 },
  excludedNamespaces: ['shop'],
  names: [{ name: 'db.example.com', type: 'A', expected: ['192.0.2.7'] }],
  targets: [{ label: 'db.example.com:5432', host: 'db.example.com', port: 5432 }],
};
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');

test.each([
  ['as it is', CLEAN],
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['no-break spaces', CLEAN.replaceAll(' ', '\u00a0')],
  ['capitals and final dots', CLEAN.replaceAll('db.example.com', 'DB.Example.COM.').replace('shop', 'Shop')],
  ['comments, blank lines and spaces', CLEAN.replaceAll('\n', '  # why\n\n').replace('10s', '" 10 S "')],
  ['brackets in a comment', `# ${'['.repeat(40)}\n${CLEAN}`],
  ['separators around it', `---\n${CLEAN}---\n`],
  ['entries commented out', `${CLEAN}mutes:\n#  - node: n1\n`],
])('a file with %s gives the same config', (_, text) => {
  expect(parseConfig(text)).toEqual({ config: CONFIG });
});

test.each(['', '\n', '# nothing yet\n', '---\n'])('%j is the default config', (text) => {
  expect(parseConfig(text)).toEqual({ config: {} });
});

test.each([
  ['AAAA', '2001:DB8:0::1', '2001:db8::1'],
  ['cname', 'LB.Example.com.', 'lb.example.com'],
  ['SRV', '0  5 5432 DB.example.com.', '0 5 5432 db.example.com'],
  ['TXT', '"v=spf1" "-All"', 'v=spf1 -All'],
])('an expected %s record is taken as dig prints it', (type, typed, expected) => {
  const { config } = parseConfig(JSON.stringify({ names: [{ name: 'a.test', type, expect: [typed] }] }));
  expect(config.names[0].expected).toEqual([expected]);
});

test.each([
  ['2030-01-31', '2030-02-01T00:00:00Z'],
  ['2030-01-31 12:00+02:00', '2030-01-31T10:00:00Z'],
])('a mute until %s ends at %s', (until, end) => {
  expect(parseConfig(`mutes: [{node: n1, reason: r, until: ${until}}]`).config.mutes[0].until).toBe(Date.parse(end));
});

test.each([
  ['\nairgap: true', 'line 2: airgap is not a known key; here they are paused, intervals, airGap'],
  ['paused: maybe', 'line 1: paused must be true or false'],
  ['intervals:\r\n  round: 5', 'line 2: intervals.round must be a time in ms, s, m or h, from 1s to 5m, but is "5"'],
  ['intervals:\n\tround: 5s', 'line 2: Tabs'],
  ['paused: true\npaused: false', 'line 2: paused is given twice'],
  ['paused: true\n---\nairGap: true', 'line 2: a second document'],
  ['```yaml\npaused: true\n```', 'line 1: remove the ```'],
  ['excludedNamespaces: shop', 'line 1: excludedNamespaces must be a list'],
  ['names:\n- name: a.test\n- name: A.test.', 'line 3: names[1] repeats a.test (A)'],
  ['names:\n- name: a.test\n  expect:\n  - b.test', 'line 4: names[0].expect[0] must be an IPv4 address'],
  ['names:\n- {name: a.test, type: SRV, expect: [b.test]}', 'line 2: names[0].expect[0] must be PRIORITY'],
  ['targets:\n- tcp: a.test', 'line 2: targets[0].tcp must be HOST:PORT'],
  ['targets:\n- {tcp: "a.test:1", status: 200}', 'line 2: targets[0] must have either'],
  ['targets:\n- http: http://a.test\n- http: http://a.test/#top', 'line 3: targets[1] repeats http://a.test/'],
  ['mutes:\n- node: n1', 'line 2: mutes[0].reason must be a few words on why, but is missing'],
  ['mutes:\n- reason: all of it', 'line 2: mutes[0] must have a code, node, name or namespace'],
  ['mutes:\n- reason: r\n  name: *.a.test', 'line 3: put quotes around'],
  ['mutes:\n- {node: n1, reason: r, until: 01/02/2030}', 'line 2: mutes[0].until must be a date'],
  ['mutes:\n- {node: n1, reason: r, until: 2030-02-30}', 'line 2: mutes[0].until must be a date'],
  [Buffer.from('paused: true', 'utf16le').toString(), 'not UTF-16'],
  ['targets:\n- http: http://a.test:0/', 'line 2: targets[0].http must be an http or https URL'],
  ['['.repeat(1000), 'line 1: the file nests deeper than 32'],
  ['["]",'.repeat(1000), 'line 1: the file nests deeper'],
  [lines(40, (n) => `${' '.repeat(n)}a:`), 'line 34: the file nests deeper'],
  [lines(10_000, (n) => `key${n}: 1`), 'line 101: the file has over 100 keys'],
  [`names: [${'a,'.repeat(10_000)}]`, 'over 2000 entries'],
  [`names:\n${lines(200, (n) => `- [&a${n} a, *a${n}]`)}`, 'line 102: the file has over 100 aliases'],
  ['names: &a [*a]', 'names[0] must hold keys and values'],
  ['intervals: &a {<<: *a}', 'aliases that refer to themselves'],
  [`a0: &a0 {k: v}\n${lines(45, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`, 'expand too far'],
  ['\nintervals: {<<: 5s}', 'line 2: each << must be given a set of keys'],
  ['intervals: {round: 1m30}', 'intervals.round must be a time'],
  ['intervals: {round: 5m1s}', 'from 1s to 5m'],
  ['mutes:\n- {code: packet-loss, reason: r, nodes: }', 'line 2: mutes[0].nodes is not a known key'],
  ['#'.repeat(MAX_CONFIG_BYTES + 1), 'over the limit'],
])('bad config %# is refused with its line and key', (text, problem) => {
  expect(parseConfig(text).problems).toEqual([expect.stringContaining(problem)]);
});

test.each([
  'http: https://me:hunter2@a.test/',
  'http: https://a.test/?token=hunter2',
  'tcp: postgres://me:hunter2@a.test:5432/db',
  'http: {url: "https://a.test", password: hunter2}',
])('the refusal of %s does not repeat the secret', (entry) => {
  const [problem] = parseConfig(`targets:\n- ${entry}`).problems;
  expect(problem).toContain('line 2: targets[0]');
  expect(problem).not.toContain('hunter2');
});

test('text that looks like a number or a boolean is kept as typed', () => {
  const { config } = parseConfig(`
paused: True
excludedNamespaces: [007, 1e3, 0x1f, true, no, 12345678901234567890]
names: [{name: a.test, type: TXT, expect: [1.10, +1, .inf, FALSE]}]
targets: [{http: "http://a.test", status: 204}]
mutes: [{node: 010, namespace: 0o7, reason: 1.0}]`);
  expect(config).toMatchObject({
    paused: true,
    excludedNamespaces: ['007', '1e3', '0x1f', 'true', 'no', '12345678901234567890'],
    names: [{ expected: ['1.10', '+1', '.inf', 'FALSE'] }],
    targets: [{ status: 204 }],
    mutes: [{ node: '010', namespace: '0o7', reason: '1.0' }],
  });
});

test.each(['code', 'node', 'name', 'namespace', 'until'])('a mute with an empty %s is refused', (key) => {
  const other = key === 'node' ? 'code: packet-loss' : 'node: n1';
  for (const empty of ['', '""', '" "', 'null', '~']) {
    expect(parseConfig(`mutes:\n- ${other}\n  reason: r\n  ${key}: ${empty}`).problems).toEqual([
      expect.stringContaining(`line 4: mutes[0].${key} must be`),
    ]);
  }
});

test.each([
  ['1m30s', 90_000],
  ['1h 30m', 5_400_000],
  ['0h1m0.5s', 60_500],
  ['1s500ms', 1500],
  ['0', 0],
])('the time %s is %i ms', (time, ms) => {
  expect(parseConfig(`intervals: {nodeGrace: ${time}}`).config.intervals.nodeGrace).toBe(ms);
});

test("merge keys are taken, and an entry's own keys win", () => {
  const { config } = parseConfig('mutes:\n- &first {node: n1, reason: 007}\n- node: n2\n  <<: *first');
  expect(config.mutes).toEqual(['n1', 'n2'].map((node) => ({ node, reason: '007' })));
});
