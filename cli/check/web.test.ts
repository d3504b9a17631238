import { TLSSocket } from 'node:tls';
import { expect, test } from 'vitest';
import { record } from '../../agent/testing/internet.ts';
import { closedPort, tcpServer } from '../../agent/testing/sockets.ts';
import { DEFAULT_LEAF, mint, validity } from '../../demo/cluster/certificates.ts';
import { address, except, PLAIN, POD, shopZone, stage, WEB } from '../../test/cli/small-internet.ts';

const WITH_WEB = { web: true, timeoutMs: 2000 };
const NAME = 'www.shop.com';

const answering = (status) => (socket) =>
  socket
    .on('error', () => socket.destroy())
    .once('data', (request) => socket.end(`HTTP/1.1 ${status(String(request))} X\r\nContent-Length: 0\r\n\r\n`));

/** A real TLS server, with a certificate for each name. */
function tlsServer(leafOf, status = (_request) => 200) {
  const SNICallback = (name, done) => mint({ name, ...leafOf(name) }).then((context) => done(null, context));
  return tcpServer((socket) => answering(status)(new TLSSocket(socket, { isServer: true, SNICallback })));
}

test('each certificate and answer gets its verdict', async () => {
  const good = validity(-10, 80.5);
  const rows = [
    [good, 200, undefined, /expires in 80 days/],
    [validity(-93, -3.5), 200, 'certificate-served-wrong', /that expired on .*expired 3 days ago/s],
    [validity(1, 91), 200, 'certificate-served-wrong', /is not valid until/],
    [{ ...good, name: 'other.example' }, 200, 'certificate-served-wrong', /is not for www3\.shop\.com/],
    [DEFAULT_LEAF, 404, 'certificate-served-wrong', /default certificate of the ingress controller/],
    [validity(-86, 4.5), 200, 'certificate-expiring', /expires in 4 days/],
    [validity(-1.5, 4.5), 200, undefined, /expires in 4 days/],
    [{ ...good, name: '*.shop.com' }, 401, undefined, /80 days/],
    [good, 500, undefined, /80 days/],
    [good, 502, 'ingress-backend-down', /answers 502/],
    [good, 504, 'ingress-backend-down', /answers 504/],
    [validity(-93, -3), 503, 'certificate-served-wrong', /expired/],
  ];
  const rowOf = (text) => rows[/www(\d+)/.exec(text)[1]];
  const { run, routes } = await stage();
  routes[`${WEB}:443`] = await tlsServer(
    (name) => rowOf(name)[0],
    (request) => rowOf(request)[1],
  );
  const names = rows.map((_, index) => `www${index}.shop.com`);
  const report = await run(names, PLAIN, WITH_WEB);
  expect(report.names.map(({ code }) => code)).toEqual(rows.map(([, , code]) => code));
  expect(report.exit).toBe(1);
  for (const [index, name] of names.entries()) {
    const summary = report.findings.find((finding) => finding.names.includes(name))?.summary;
    expect(`${summary}\n${report.text.split('\n').find((line) => line.includes(` ${name}: `))}`).toMatch(
      rows[index][3],
    );
  }
});

test('a private CA is a remark, one 503 is no fault, and what needs the cluster is not checked', async () => {
  const { run, routes } = await stage();
  const statuses = [503, 200];
  routes[`${WEB}:8443`] = await tlsServer(
    () => validity(-10, 80),
    () => statuses.shift(),
  );
  expect(await run([`https://${NAME}:8443/cart`], PLAIN, WITH_WEB)).toMatchObject({
    exit: 0,
    findings: [],
    remarks: [expect.stringMatching(/^www\.shop\.com: .*Corp CA.*private CA/)],
    notChecked: [{ check: 'the objects behind a name', names: [NAME] }],
  });
  expect(statuses).toEqual([]);
});

test('one address of two that serves an expired certificate is named', async () => {
  const other = '93.184.216.35';
  const both = (name, type) =>
    name === NAME && type === 'A'
      ? { aa: true, answers: [WEB, other].map((each) => record(name, 'A', each)) }
      : shopZone(name, type);
  const { run, routes } = await stage(except(/^www\./, both), both);
  routes[`${WEB}:443`] = await tlsServer(() => validity(-10, 80));
  routes[`${other}:443`] = await tlsServer(() => validity(-91, -1));
  const { findings } = await run([NAME], PLAIN, WITH_WEB);
  expect(findings).toMatchObject([{ summary: expect.stringContaining(`At ${other}, `) }]);
  expect(findings[0].evidence).toContain(`another certificate is served at ${WEB}`);
});

test('a name that serves no HTTPS is no fault, unless plain HTTP gives 502', async () => {
  const { run, routes } = await stage();
  expect(await run([NAME], PLAIN, { web: true })).toMatchObject({ exit: 0, notChecked: [{ check: 'HTTPS' }] });
  routes[`${WEB}:443`] = routes[`${WEB}:80`] = await closedPort();
  const closed = await run([NAME], PLAIN, WITH_WEB);
  expect(closed).toMatchObject({ exit: 0, findings: [], notChecked: [] });
  expect(closed.text).toContain('serves no HTTPS');
  routes[`${WEB}:80`] = await tcpServer(answering(() => 502));
  expect((await run([NAME], PLAIN, WITH_WEB)).codes).toEqual(['ingress-backend-down']);
});

test("neither a Service's name nor a loopback address is dialled", async () => {
  const local = (name, type) => (name === NAME ? address(name, type, '127.0.0.1') : shopZone(name, type));
  const { run, dialled } = await stage(except(/^www\.shop\.com$/, local), local);
  const report = await run(['web', NAME], POD, { web: true });
  expect(report.exit).toBe(0);
  expect(report.notChecked.filter(({ check }) => check === 'HTTPS')).toHaveLength(2);
  expect(dialled.filter((each) => !each.endsWith(':53'))).toEqual([]);
});
