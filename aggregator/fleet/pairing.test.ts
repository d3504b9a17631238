import { expect, test } from 'vitest';
import { createPairing } from './pairing.ts';

const keyOf = (byte) => new Uint8Array(32).fill(byte);

function fleet() {
  const pairing = createPairing();
  function join(node, network, hello = {}) {
    const keys = [];
    const link = { write: ({ message }) => keys.push(message.value.key[0]), close() {} };
    pairing.join({ node, network }, { carrierKey: new Uint8Array(), carried: false, ...hello }, link);
    return { keys, leave: () => pairing.leave({ node, network }, link) };
  }
  return { pairing, join };
}

test("a pod agent gets its own node's key, whichever agent comes first", () => {
  const { pairing, join } = fleet();
  pairing.setWanted(true);
  const early = join('a', 'pod');
  const hosts = [join('a', 'host', { carrierKey: keyOf(1) }), join('b', 'host', { carrierKey: keyOf(2) })];
  const agents = [early, join('b', 'pod'), join('c', 'pod'), ...hosts];
  expect(agents.map(({ keys }) => keys)).toEqual([[1], [2], [], [], []]);
});

test('nothing is offered until the cluster is large', () => {
  const { pairing, join } = fleet();
  join('a', 'host', { carrierKey: keyOf(1) });
  const { keys } = join('a', 'pod');
  pairing.setWanted(false);
  expect(keys).toEqual([]);
  pairing.setWanted(true);
  pairing.setWanted(true);
  expect(keys).toEqual([1]);
});

test('no key comes from an old host agent, one that has left, or a pod agent', () => {
  const { pairing, join } = fleet();
  pairing.setWanted(true);
  join('old', 'host');
  join('gone', 'host', { carrierKey: keyOf(1) }).leave();
  join('liar', 'pod', { carrierKey: keyOf(2) });
  expect(['old', 'gone', 'liar'].flatMap((node) => join(node, 'pod').keys)).toEqual([]);
});

test("the end of a host agent's earlier stream leaves its newer key in place", () => {
  const { pairing, join } = fleet();
  pairing.setWanted(true);
  const earlier = join('a', 'host', { carrierKey: keyOf(1) });
  join('a', 'host', { carrierKey: keyOf(2) });
  earlier.leave();
  expect(join('a', 'pod').keys).toEqual([2]);
  expect(join('a', 'pod', { carried: true }).keys).toEqual([]);
});
