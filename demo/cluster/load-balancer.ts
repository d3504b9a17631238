// The load balancer and the ingress behind it, as one server for HTTP and HTTPS.
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { Server } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { Dialer } from '../../agent/basics/dialer.ts';
import { mint } from './certificates.ts';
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

  const minted = new Map<string, Promise<SecureContext>>();
  function SNICallback(name: string, done: (error: Error | null, context?: SecureContext) => void): void {
    const { served, inventory } = conditions();
    const leaf = served(name, inventory);
    const key = JSON.stringify(leaf);
    const context = minted.get(key) ?? mint(leaf);
    minted.set(key, context);
    context.then((ready) => done(null, ready), done);
  }
  const closers = await Promise.all([
    listen(PORTS.http, createHttpServer(respond('http'))),
    listen(PORTS.https, createHttpsServer({ SNICallback }, respond('https'))),
  ]);
  return () => {
    for (const close of closers) close();
  };
}
