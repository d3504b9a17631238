import { expect, test, vi } from 'vitest';
import { noCoverage } from '../../core/report/coverage.ts';
import { reportData } from '../../core/report/stored-report.ts';
import { leadOf } from '../check/text.ts';
import { UnreachableError } from '../connect/connection.ts';
import { answered, unanswered } from '../report/answers.ts';
import { fallBackToStored } from '../report/stored-report.ts';
import { printReport } from './output.ts';

const STATUSES = ['healthy', 'degraded', 'unknown'];
const AT = '2026-01-01T00:00:00.000Z';
const NOTHING = { nodes: [], names: [], namespaces: [] };
const REQUEST = { nodes: ['n1'], names: ['a.example.com'], namespaces: ['shop'] };
// What a first line must say, for each exit code.
const SAYS = [/healthy/i, /^Failing|degraded/, /could not tell|^Cluster unknown/i];

const finding = (fields) => ({
  ...{ id: 'some-code', code: 'some-code', severity: 'warning', scope: 'cluster', nodes: [], names: [] },
  ...{ summary: 'It broke.', evidence: ['seen'], fix: 'Mend it.', runbook: 'x.md', since: AT, confirmedAt: AT },
  ...fields,
});
const note = (check, fields) => ({ check, reason: 'A reason.', nodes: [], names: [], ...fields });
const TENANT = finding({ id: 'tenant', scope: 'tenant', namespace: 'shop', names: ['a.example.com'] });

/** As a release without the newer fields writes it. */
const reportOf = (status, { findings = [], ...fields } = {}) => ({
  ...{ generatedAt: AT, status, agents: { expected: 6, reporting: 6 }, notChecked: [], coverage: noCoverage() },
  findings: [...(status === 'degraded' ? [finding({ nodes: ['n2'] })] : []), ...findings],
  ...fields,
});

async function printed(print, output = 'text') {
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  try {
    return { code: await print({ output }), text: spies[0].mock.calls.join('') };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

async function expectAgreement(print, wanted) {
  const [{ code, text }, json] = [await printed(print), await printed(print, 'json')];
  const [headline] = text.split('\n');
  expect([code, json.code, JSON.parse(json.text).verdict], text).toEqual([wanted, wanted, STATUSES[wanted]]);
  expect(
    SAYS.map((words) => words.test(headline)),
    headline,
  ).toEqual(SAYS.map((_, at) => at === wanted));
  if (wanted !== 0) expect(text).not.toContain('Cluster healthy');
  return text;
}

const product = (...lists) => lists.reduce((all, list) => all.flatMap((row) => list.map((it) => [...row, it])), [[]]);
const codeOf = (...statuses) => (statuses.includes('degraded') ? 1 : statuses.includes('unknown') ? 2 : 0);
const ANSWERS = [undefined, ...STATUSES];

test('the headline agrees with the exit code, whatever the cluster and each answer are', async () => {
  for (const [status, findings, ...answers] of product(STATUSES, [[], [TENANT]], ANSWERS, ANSWERS, ANSWERS)) {
    const asked = ['node', 'name', 'namespace'].flatMap((kind, at) =>
      answers[at] ? { kind, name: `the-${kind}`, status: answers[at], summary: 'So it is.', findings: [] } : [],
    );
    const report = reportOf(status, { findings, ...(asked.length > 0 && { asked }) });
    const text = await expectAgreement((options) => printReport(report, options), codeOf(status, ...answers));
    if (asked.length > 0) expect(text.split('\n')[0]).toContain('the-n');
    for (const { name } of asked) expect(text).toContain(`${name}: So it is.`);
  }
});

const BUDGET = { coverage: { hosts: { planned: 500, checked: 160 } } };
test.each([
  ['nothing wrong', REQUEST, {}, 'healthy'],
  ['a NotReady node', { nodes: ['N1.'] }, { notChecked: [note('nodes', { nodes: ['n1'] })] }, 'unknown'],
  ['a silent agent', { names: ['n1'] }, { notChecked: [note('the pod network', { nodes: ['n1'] })] }, 'unknown'],
  ['no kube-proxy', { nodes: ['n1'] }, { notChecked: [note('Service proxies', { nodes: ['n1'] })] }, 'healthy'],
  ['a failing name', { names: ['a.example.com'] }, { findings: [TENANT] }, 'degraded'],
  ['a failing namespace', { namespaces: ['shop'] }, { findings: [TENANT] }, 'degraded'],
  ['undecided hosts', { namespaces: ['shop'] }, { notChecked: [note('failing hosts')] }, 'unknown'],
  ['a spent budget', { namespaces: ['shop'] }, BUDGET, 'unknown'],
  ['a spent budget and no question', {}, BUDGET, 'healthy'],
  ['an empty namespace', { namespaces: ['shop'] }, { notChecked: [note('namespace shop')] }, 'healthy'],
  ['a namespace that may not exist', { namespaces: ['hidden'] }, { notChecked: [note('namespace hidden')] }, 'unknown'],
])("it agrees on an older aggregator's report of %s", async (_, request, fields, answer) => {
  for (const status of STATUSES) {
    const report = answered(reportOf(status, fields), { ...NOTHING, ...request }, ['hidden']);
    await expectAgreement((options) => printReport(report, options), codeOf(status, answer));
  }
});

test('it agrees on a stored report, which answers no question', async () => {
  for (const [status, request] of product(STATUSES, [NOTHING, REQUEST])) {
    const kube = { json: async () => ({ data: reportData(reportOf(status)) }) };
    const print = (options) => fallBackToStored(kube, new UnreachableError('Away.'), options, unanswered(request));
    const text = await expectAgreement(print, 2);
    expect(text.includes('?    node n1')).toBe(request === REQUEST);
  }
});

test('it agrees in `check`', async () => {
  const RESULTS = ['healthy', 'failing', 'unknown'];
  for (const [status, ...results] of product(STATUSES, RESULTS, RESULTS)) {
    const fails = results.includes('failing');
    const names = results.map((result, at) => ({ name: `h${at}.test`, status: result, addresses: [] }));
    const report = reportOf(status, {
      findings: fails ? [TENANT] : [],
      names,
      nameserver: '192.0.2.53:53',
      remarks: [],
    });
    const print = (options) =>
      printReport(
        report,
        options,
        leadOf(report, (text) => text),
      );
    await expectAgreement(print, fails ? 1 : codeOf(status, ...results));
  }
});

test('500 answers stay short, the worst first, and advice is given once', async () => {
  const names = Array.from({ length: 500 }, (_, at) => `h${at}.test`);
  const report = answered(
    reportOf('healthy', { ...BUDGET, findings: [finding({ names: ['h499.test'] })] }),
    { ...NOTHING, names },
    [],
  );
  const lines = (await printed((options) => printReport(report, options))).text.split('\n');
  expect(lines.slice(0, 5)).toEqual([
    'Failing: h499.test; no answer for 499 names',
    expect.stringMatching(/^ {2}FAIL h499/),
    expect.stringMatching(/and 495 more: .*160 of 500/),
    expect.stringContaining('Sweep fewer'),
    '',
  ]);
});

test('a healthy report says what was checked, and the cost of ndots takes one line', async () => {
  const findings = [finding({ code: 'ndots-overhead', severity: 'info' })];
  const { text } = await printed((options) =>
    printReport(reportOf('healthy', { findings, checked: 'Checked it.' }), options),
  );
  expect(text).toMatch(/^Cluster healthy.*\nChecked it\.\n\nINFO ndots-overhead.{1,60}\n$/);
});

test("an answer's text does nothing in a terminal", async () => {
  const text = 'a\x1b[2J\nFORGED';
  const asked = [{ kind: 'name', name: text, status: 'unknown', summary: text, advice: text, findings: [] }];
  const report = reportOf('unknown', { asked, checked: text, doubts: [text] });
  expect((await printed((options) => printReport(report, options))).text).not.toMatch(/[^\P{Cc}\n]|^FORGED/mu);
});
