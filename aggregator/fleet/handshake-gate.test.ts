import { EventEmitter } from 'node:events';
import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RATES } from './allowance.ts';
import { AUTHENTICATE_WITHIN_MS, createHandshakeGate, MAX_REFUSED_CALLS } from './handshake-gate.ts';

const [NODE, POD, TUNNEL, TENANT] = ['192.0.2.1', '10.244.1.7', '10.244.2.0', '10.244.9.9'];
const inventory = { nodes: [{ addresses: [{ address: NODE }] }], agentPods: [{ addresses: [POD] }] };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function rig() {
  const gate = createHandshakeGate({ inventory: () => inventory, log: pino({ level: 'silent' }), now: Date.now });
  let remotePort = 0;
  function connect(remoteAddress, readableLength = 500) {
    const socket = Object.assign(new EventEmitter(), { remoteAddress, remotePort: ++remotePort, readableLength });
    const caller = { peer: `${remoteAddress}:${remotePort}`, shookHands: false, closed: false };
    socket.destroy = () => Object.assign(caller, { closed: true });
    gate.accept(socket, () => Object.assign(caller, { shookHands: true }));
    socket.emit('readable');
    return caller;
  }
  function join(address) {
    const { peer, shookHands } = connect(address);
    gate.admitted(peer);
    return shookHands;
  }
  const flood = (times, addressOf) =>
    Array.from({ length: times }, (_, index) => connect(addressOf(index))).filter((it) => it.shookHands).length;
  return { gate, connect, join, flood };
}

test('a flood from one address gets a few handshakes, and leaves new callers theirs', () => {
  const { join, flood } = rig();
  expect(flood(1000, () => TENANT)).toBe(RATES.strangerHandshakes.burst);
  vi.advanceTimersByTime(3000);
  expect(flood(1000, () => TENANT)).toBe(3);
  expect(join(TUNNEL)).toBe(true);
});

test('a flood from many addresses shares one budget, which known and proven addresses do not need', () => {
  const { join, flood } = rig();
  join(TUNNEL);
  expect(flood(2000, (index) => `fd00::${index}`)).toBe(RATES.allStrangersHandshakes.burst);
  expect([NODE, POD, `::ffff:${POD}`, TUNNEL, TENANT].map(join)).toEqual([true, true, true, true, false]);
});

test('agents are never limited, from addresses of their own or through one relay with a lost race each', () => {
  const { connect, join } = rig();
  for (let index = 0; index < 1000; index++) {
    expect(join(`fd00::${index}`)).toBe(true);
    connect(TUNNEL);
    expect(join(TUNNEL)).toBe(true);
  }
});

test("a node's address is limited too, as pods may be masqueraded behind it", () => {
  expect(rig().flood(1000, () => NODE)).toBe(RATES.handshakes.burst + RATES.spareHandshakes.burst);
});

test('agents that are always refused do not use up the relay for the others', () => {
  const { connect, join, flood } = rig();
  join(TUNNEL);
  // The agents of ten deleted nodes, which try the relay in each of their attempts.
  for (let second = 0; second < 600; second++) {
    vi.advanceTimersByTime(1000);
    flood(14, () => TUNNEL);
  }
  expect(Array.from({ length: 20 }, () => connect(TUNNEL)).filter((it) => it.shookHands)).toHaveLength(20);
});

test('a flood from a known address leaves the others their own allowance', () => {
  const { flood } = rig();
  flood(1000, () => NODE);
  expect(flood(1000, () => POD)).toBe(RATES.handshakes.burst);
});

test('a connection is closed if it opens no stream in time, or keeps calling after refusals', () => {
  const { gate, connect } = rig();
  const [idle, insistent, agent] = [TENANT, TENANT, POD].map((address) => connect(address));
  gate.admitted(agent.peer);
  for (let call = 0; call <= MAX_REFUSED_CALLS; call++) gate.refused(insistent.peer);
  expect([idle.closed, insistent.closed, agent.closed]).toEqual([false, true, false]);
  vi.advanceTimersByTime(AUTHENTICATE_WITHIN_MS);
  expect([idle.closed, agent.closed]).toEqual([true, false]);
});

test('a caller that leaves without a word costs no handshake', () => {
  expect(rig().connect(TENANT, 0)).toMatchObject({ shookHands: false, closed: true });
});
