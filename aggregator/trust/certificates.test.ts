import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:tls';
import { expect, test } from 'vitest';
import { authorityProblem, createAuthority, issueServerCertificate, SERVER_NAME } from './certificates.ts';

const MONTH_MS = 30 * 86_400_000;

async function handshake(pair, ca) {
  const server = createServer({ key: pair.key, cert: pair.certificate }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const socket = connect({ host: '127.0.0.1', port: server.address().port, ca, servername: SERVER_NAME });
  try {
    await once(socket, 'secureConnect');
  } finally {
    socket.destroy();
    server.close();
  }
}

test('a client trusts the server through its CA alone, even when the issuer’s clock is a month ahead', async () => {
  const authority = await createAuthority(Date.now() + MONTH_MS);
  const server = await issueServerCertificate(authority, Date.now() + MONTH_MS);
  await handshake(server, authority.certificate);
  await expect(handshake(server, (await createAuthority()).certificate)).rejects.toThrow(/certificate/);
  expect(server.renewAt).toBeLessThan(Date.parse(new X509Certificate(server.certificate).validTo) - MONTH_MS);
});

test('says what is wrong with a stored CA', async () => {
  const [one, other] = [await createAuthority(), await createAuthority()];
  expect(authorityProblem(one)).toBeUndefined();
  expect(authorityProblem({ ...one, key: other.key })).toMatch(/does not belong/);
  expect(authorityProblem({ ...one, certificate: 'x' })).toMatch(/PEM/);
  expect(authorityProblem(await issueServerCertificate(one))).toMatch(/not that of a CA/);
  expect(authorityProblem(one, Date.now() + 400 * MONTH_MS)).toMatch(/expired/);
});
