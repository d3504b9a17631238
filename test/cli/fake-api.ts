// As much of an API server as the command uses, in front of a real aggregator.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { WebSocketServer } from 'ws';

export const USER_TOKEN = 'user-token';
export const API_TOKEN = 'aggregator-token';
const BASE = '/api/v1/namespaces/whydns';
const PROXY = `${BASE}/services/whydns:http/proxy`;
const NO_SUCH_HOST = 'error dialing backend: dial tcp: lookup node2 on 192.0.2.53:53: no such host';

const USUAL = {
  /** Or 'hangs' or 'fails'. At a sweep, 'drops-sweeps' hangs up, 'dies' stops for good, and 'fails-sweeps' gives a 503. */
  proxy: 'works',
  portForward: 'works',
  secretName: 'whydns-keys',
  mayReadSecrets: true,
  mayReadNamespaces: true,
  hostNetwork: false,
  stored: undefined,
  /** A `cert` and its `key`, to serve HTTPS. */
  tls: undefined,
  /** Answers every request of a known user, in place of the fixed install. */
  serve: undefined,
};

export async function startFakeApi(aggregatorUrl, changes = {}) {
  const state = { ...USUAL, ...changes };
  const seen = { requests: [], tunnelled: '' };
  const container = {
    ports: [{ name: 'http', containerPort: 9856 }],
    env: state.secretName === USUAL.secretName ? [] : [{ name: 'WHYDNS_SECRET_NAME', value: state.secretName }],
  };
  const objects = {
    [`${BASE}/pods`]: {
      items: [
        { metadata: { name: 'evicted' }, status: { phase: 'Failed' } },
        {
          metadata: { name: 'aggregator' },
          spec: { hostNetwork: state.hostNetwork, containers: [container] },
          status: { containerStatuses: [{ state: { running: {} } }] },
        },
      ],
    },
    [`${BASE}/secrets/${state.secretName}`]: { data: { 'api-token': btoa(API_TOKEN) } },
    [`${BASE}/configmaps/whydns-report`]: state.stored && { data: state.stored },
    '/api/v1/namespaces/empty': {},
  };

  const server = state.tls ? createTlsServer(state.tls) : createServer();
  server.on('request', (incoming, response) => {
    const { method, url, headers } = incoming;
    const [path] = url.split('?');
    const answer = (code, body) => response.writeHead(code).end(JSON.stringify(body));
    seen.requests.push({ method, url, headers });
    if (headers.authorization !== `Bearer ${USER_TOKEN}`) return answer(401, { message: 'Unauthorized' });
    if (state.serve) return state.serve(incoming, answer);
    if (!state.mayReadSecrets && path.includes('/secrets/')) return answer(403, { message: 'secrets is forbidden' });
    if (!state.mayReadNamespaces && /namespaces\/[^/]+$/.test(path)) return answer(403, { message: 'forbidden' });
    if (!path.startsWith(PROXY)) return answer(objects[path] ? 200 : 404, objects[path] ?? { message: 'not found' });
    if (state.proxy === 'hangs') return;
    if (state.proxy === 'fails') return answer(503, { message: 'no route to host' });
    if (state.proxy === 'drops-sweeps' && method === 'POST') return response.destroy();
    if (state.proxy === 'dies' && method === 'POST') return stop();
    if (state.proxy === 'fails-sweeps' && method === 'POST')
      return answer(503, { message: 'error trying to reach service: EOF' });
    if (headers['x-whydns-token'] !== API_TOKEN) return answer(401, { error: 'no token' });
    incoming.pipe(
      request(aggregatorUrl + url.slice(PROXY.length), { method }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode)),
      ),
    );
  });

  const webSockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (incoming, socket, head) => {
    socket.on('error', () => {});
    const known =
      incoming.url === `${BASE}/pods/aggregator/portforward?ports=9856` &&
      incoming.headers.authorization === `Bearer ${USER_TOKEN}`;
    if (known && state.portForward === 'hangs') return;
    if (!known || state.portForward === 'fails') {
      socket.end(`HTTP/1.1 500 Error\r\nConnection: close\r\n\r\n${JSON.stringify({ message: NO_SUCH_HOST })}`);
      return;
    }
    webSockets.handleUpgrade(incoming, socket, head, (client) => {
      const pod = connect(Number(new URL(aggregatorUrl).port), '127.0.0.1');
      for (const channel of [0, 1]) client.send(Buffer.of(channel, 9856 & 255, 9856 >> 8));
      client.on('message', (message) => {
        if (state.portForward === 'drops-sweeps' && message.includes('POST ')) return client.terminate();
        if (state.portForward === 'fails-sweeps' && message.includes('POST ')) return client.close();
        seen.tunnelled += message.subarray(1);
        pod.write(message.subarray(1));
      });
      pod.on('data', (data) => client.send(Buffer.concat([Buffer.of(0), data])));
      client.on('close', () => pod.destroy());
    });
  });

  function stop() {
    server.close();
    server.closeAllConnections();
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `${state.tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    seen,
    state,
    stop,
  };
}
