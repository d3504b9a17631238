import { expect, test } from 'vitest';
import { LEDGER } from '../base/scene.ts';
import { fromNode } from './ingress.ts';

function dialled(connect) {
  const wanted = new Map();
  const host = { node: 'n1', network: 'host', reporting: true, resolver: { nameservers: [] } };
  const scene = { topology: { members: new Map([['n1/host', host]]) }, [LEDGER]: { wanted, series: new Map() } };
  fromNode(scene, { node: 'n1' }, { connect });
  return [...wanted.values()].map(({ address }) => address);
}

test("the node tries an ingress's address, but none that leads to itself or to cloud metadata", () => {
  expect(dialled('203.0.113.10')).toEqual(['203.0.113.10']);
  expect(['127.0.0.1', '169.254.169.254', '::ffff:127.0.0.1', 'fd00:ec2::254'].flatMap(dialled)).toEqual([]);
});
