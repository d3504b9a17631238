// The load balancer and the ingress behind it, as one server for HTTP and HTTPS.
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { Server } from 'node:net';
import type { Dialer } from '../../agent/basics/dialer.ts';
import { createAuthority } from '../../aggregator/trust/certificates.ts';
import type { Conditions } from './conditions.ts';
import { LOAD_BALANCER, PORTS } from './layout.ts';
import { type Close, serve } from './loopback.ts';

export async function startLoadBalancer(dialer: Dialer, conditions: () => Conditions): Promise<Close> {
  const respond =
    (scheme: string): RequestListener =>
    (request, response) => {
      const href = `${scheme}://${request.headers.host}${request.url}`;
      const { web, inventory } = conditions();
      const { status, location, body } = URL.canParse(href) ? web(new URL(href), inventory) : { status: 400 };
      response.writeHead(status, location ? { location } : {}).end(body);
    };
  const listen = async (port: number, server: Server): Promise<Close> =>
    serve(await dialer.listenTcp({ address: LOAD_BALANCER.address, port }), (socket) =>
      server.emit('connection', socket),
    );

  // Self-signed, as an ingress's is before its first issuance. No CA verifies it.
  const { certificate: cert, key } = await createAuthority();
  const closers = await Promise.all([
    listen(PORTS.http, createHttpServer(respond('http'))),
    listen(PORTS.https, createHttpsServer({ cert, key }, respond('https'))),
  ]);
  return () => {
    for (const close of closers) close();
  };
}
