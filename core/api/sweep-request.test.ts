import { expect, test } from 'vitest';
import { MAX_SWEEP_ITEMS, parseSweepRequest } from './sweep-request.ts';

const known = {
  inventory: {
    loaded: true,
    nodes: [{ name: 'n1', addresses: [] }],
    services: [
      { name: 'web', namespace: 'shop', endpoints: [] },
      { name: 'db', namespace: 'billing', endpoints: [] },
    ],
    hosts: [],
  },
  topology: { dns: { domain: 'cluster.local' } },
};

test('an empty body asks for everything', () => {
  expect(parseSweepRequest('', known)).toEqual({ nodes: [], names: [], namespaces: [] });
});

test('names are taken as people type them', () => {
  const body = { nodes: [' N1', 'n1'], names: ['web.shop', 'Web.shop.svc.cluster.local.', 'n1'], namespaces: ['shop'] };
  expect(parseSweepRequest(JSON.stringify(body), known)).toEqual({
    nodes: ['n1'],
    names: ['web.shop', 'web.shop.svc.cluster.local', 'n1'],
    namespaces: ['shop'],
  });
});

test('a name may come with a port, or in a URL', () => {
  const names = ['web.shop:8080', 'postgres://app:secret@DB.billing/shop'];
  expect(parseSweepRequest(JSON.stringify({ names }), known).names).toEqual(['web.shop', 'db.billing']);
});

test('a name that is no Service is refused with the near miss, and without its password', () => {
  const ask = () => parseSweepRequest('{"names": ["redis://:secret@bd.billing"]}', known);
  expect(ask).toThrow(/"bd\.billing" is no Service.* Did you mean db\.billing\?$/);
});

test('a name that is in no object is taken for a host', () => {
  expect(parseSweepRequest('{"names": ["Bücher.example."]}', known).names).toEqual(['xn--bcher-kva.example']);
});

test.each([
  ['body', '{'],
  ['body', '[]'],
  ['node', '{"node": ["n1"]}'],
  ['nodes', '{"nodes": "n1"}'],
  ['nodes', JSON.stringify({ nodes: Array(MAX_SWEEP_ITEMS + 1).fill('n1') })],
  ['nodes[1]', '{"nodes": ["n1", 2]}'],
  ['nodes[0]', '{"nodes": ["n9"]}'],
  ['names[0]', '{"names": ["web.other.svc"]}'],
  ['names[0]', '{"names": ["bd.billing"]}'],
  ['names[0]', '{"names": ["10.0.0.1"]}'],
  ['names[0]', '{"names": ["web.shop:http"]}'],
  ['namespaces[0]', '{"namespaces": [""]}'],
  ['namespaces[0]', '{"namespaces": ["shop.svc"]}'],
])('a bad request gets a 400 that names %s', (field, body) => {
  expect(() => parseSweepRequest(body, known)).toThrow(expect.objectContaining({ status: 400, field }));
});
