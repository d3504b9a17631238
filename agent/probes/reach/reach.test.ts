import 'reflect-metadata';
import { createServer, TLSSocket } from 'node:tls';
import { create } from '@bufbuild/protobuf';
import { AuthorityInfoAccessExtension, CertificatePolicyExtension } from '@peculiar/x509';
import dnsPacket from 'dns-packet';
import { expect, test } from 'vitest';
import { ProbeSchema, Reason, Transport } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer } from '../../basics/dialer.ts';
import { runProbe } from '../../runner/run-probe.ts';
import { closedPort, tcpServer, udpServer } from '../../testing/sockets.ts';
import { SERVER_NAME, selfSigned } from '../../testing/stand-in.ts';

const { certificate: cert, key } = await selfSigned();

/** Whatever address the probe names, its packets go to `server` on loopback. */
async function reach(server, spec = {}, { address = '10.0.0.1', port = 8080 } = {}) {
  const dialled = [];
  const dialer = createDialer({ remote: (target) => dialled.push(target) && server, local: (asked) => asked });
  const value = { transport: Transport.TCP, connectTimeoutMs: 5000, answerTimeoutMs: 5000, ...spec };
  const probe = create(ProbeSchema, { address, port, timeoutMs: 20_000, kind: { case: 'reach', value } });
  return { ...(await runProbe(probe, dialer)), dialled };
}

const answering =
  (reply, requests = []) =>
  (socket) =>
    socket.on('error', () => {}).once('data', (data) => requests.push(String(data)) && socket.write(reply));
const overTls = (serve) => (socket) =>
  serve(new TLSSocket(socket, { isServer: true, cert, key }).on('error', () => socket.destroy()));

test('a TCP handshake is answered or refused', async () => {
  expect((await reach(await tcpServer(() => {}))).reason).toBe(Reason.ANSWERED);
  expect((await reach(await closedPort())).reason).toBe(Reason.REFUSED);
});

test('a datagram is empty, except for a real query to port 53', async () => {
  const seen = [];
  const server = await udpServer((request) => seen.push(request) && [Buffer.of(1)]);
  expect((await reach(server, { transport: Transport.UDP })).reason).toBe(Reason.ANSWERED);
  await reach(server, { transport: Transport.UDP }, { port: 53 });
  expect(seen[0]).toHaveLength(0);
  expect(dnsPacket.decode(seen[1]).questions).toMatchObject([{ name: '.', type: 'NS' }]);
  expect((await reach(await closedPort(), { transport: Transport.UDP })).reason).toBe(Reason.REFUSED);
});

test.each(['127.0.0.1', '169.254.169.254', '::ffff:169.254.169.254', 'fd00:ec2::254'])(
  'opens no socket for %s',
  async (address) => {
    expect(await reach(undefined, {}, { address })).toMatchObject({ reason: Reason.LOCAL_ERROR, dialled: [] });
  },
);

test('a GET gives the status and a bare Location, follows nothing and sends no credentials', async () => {
  const requests = [];
  const server = await tcpServer(
    answering('HTTP/1.1 302 X\r\nLocation: /login?t=secret\r\nContent-Length: 9\r\n\r\nsecret', requests),
  );
  const run = await reach(server, { url: 'http://user:secret@a.test:8080/v1?x=1' });
  expect(run.http).toMatchObject({ reason: Reason.ANSWERED, status: 302, location: 'http://a.test:8080/login' });
  expect(requests).toEqual([expect.stringMatching(/^GET \/v1\?x=1 HTTP/)]);
  expect(JSON.stringify([run, requests])).not.toMatch(/secret|authorization/i);
});

test.each([
  [SERVER_NAME, true],
  ['other.test', false],
])('reports the certificate that is served for %s', async (name, coversName) => {
  const run = await reach(await tcpServer(overTls(answering('HTTP/1.1 404 X\r\n\r\n'))), { url: `https://${name}/` });
  expect(run.tls.certificate).toMatchObject({
    names: [SERVER_NAME],
    coversName,
    verifyError: 'DEPTH_ZERO_SELF_SIGNED_CERT',
  });
  expect(run.tls.certificate.notAfterMs).toBeGreaterThan(Date.now());
  expect(run.http.status).toBe(404);
});

test.each([
  ['2.23.140.1.2.1', true],
  ['2.23.140.1.1', true],
  ['1.3.6.1.4.1.311.21.8', false],
])('knows from the policy %s whether a CA is a public one', async (policy, fromPublicCa) => {
  const { certificate, key } = await selfSigned(
    new CertificatePolicyExtension([policy]),
    new AuthorityInfoAccessExtension({ caIssuers: ['http://ca.test/issuer.crt'] }),
  );
  const server = await tcpServer((socket) =>
    answering('HTTP/1.1 404 X\r\n\r\n')(new TLSSocket(socket, { isServer: true, cert: certificate, key })),
  );
  expect((await reach(server, { url: 'https://a.test/' })).tls.certificate).toMatchObject({ fromPublicCa });
});

test('tells TLS to a plain port, and plain HTTP to a TLS port', async () => {
  const plain = await reach(await tcpServer(answering('HTTP/1.1 400 X\r\n\r\n')), { url: 'https://a.test/' });
  expect(plain).toMatchObject({ reason: Reason.ANSWERED, tls: { portIsPlain: true } });
  const secure = await reach(await tcpServer(overTls(answering(''))), { url: 'http://a.test/' });
  expect(secure.http.portIsTls).toBe(true);
});

test('the plain control keeps the path and query to itself', async () => {
  const requests = [];
  const server = await tcpServer((socket) =>
    socket.once('data', (data) =>
      data[0] === 0x16 ? socket.end() : requests.push(String(data)) && socket.end('HTTP/1.1 200 X\r\n\r\n'),
    ),
  );
  expect((await reach(server, { url: 'https://a.test/hook?key=1' })).tls).toMatchObject({
    reason: Reason.CLOSED,
    portIsPlain: true,
  });
  expect(requests).toEqual([expect.stringMatching(/^GET \/ HTTP/)]);
});

test('a plain 400 is no TLS port, and a gRPC server is known by its greeting', async () => {
  const url = 'http://a.test/';
  expect((await reach(await tcpServer(answering('HTTP/1.1 400 X\r\n\r\n')), { url })).http).toMatchObject({
    status: 400,
    portIsTls: false,
  });
  const settings = Buffer.from('000006040000000000000500004000', 'hex');
  const grpc = await tcpServer((socket) => socket.resume().write(settings));
  expect((await reach(grpc, { url })).http).toMatchObject({ detail: 'it speaks only HTTP/2', portIsTls: false });
});

test.each(['TLSv1.2', 'TLSv1.3'])('says that a server wants a client certificate under %s', async (maxVersion) => {
  const mutual = createServer({ cert, key, maxVersion, requestCert: true });
  const run = await reach(await tcpServer((socket) => mutual.emit('connection', socket)), { url: 'https://a.test/' });
  expect((run.http ?? run.tls).detail).toMatch(/certificate[ _]required/i);
});
