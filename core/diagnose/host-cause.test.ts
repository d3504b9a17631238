import { expect, test } from 'vitest';
import { askNode } from './host-cause.ts';

function dialled(connect) {
  const asked = [];
  const host = { node: 'n1', network: 'host', reporting: true, resolver: { nameservers: [] } };
  const view = { topology: { members: new Map([['n1/host', host]]) }, look: (probe) => void asked.push(probe.address) };
  askNode(view, { node: 'n1' }, { connect });
  return asked;
}

test("the node tries an ingress's address, but none that leads to itself or to cloud metadata", () => {
  expect(dialled('203.0.113.10')).toEqual(['203.0.113.10']);
  expect(['127.0.0.1', '169.254.169.254', '::ffff:127.0.0.1', 'fd00:ec2::254'].flatMap(dialled)).toEqual([]);
});
