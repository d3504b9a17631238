import { EventEmitter } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { decodeEcho, encodeEcho } from '../basics/echo-format.ts';
import { probeEcho } from './echo.ts';
import { ipAndUdpBytes } from './route-mtus.ts';
import { createSurroundings } from './surroundings.ts';

const [V4, OTHER_V4, V6] = ['10.0.0.1', '10.0.0.2', 'fd00::1'].map((address) => ({ address, port: 9853 }));

/** A pod whose device has an MTU of 1500, and whose peers answer every echo that was not split. It opens no socket. */
function podWith(routeMtus) {
  const sent = [];
  const split = { 28: 0, 48: 0 };
  const files = () => ({
    '/proc/net/route': 'Iface\neth0\t00000000\t0100000A\t0003\t0\t0\t0\t00000000\t0\t0\t0\n',
    '/sys/class/net/eth0/mtu': '1500\n',
    '/proc/net/snmp': `Ip: Forwarding FragOKs FragFails FragCreates\nIp: 2 ${split[28]} 0 0\nIcmp: InMsgs\nIcmp: 0\n`,
    '/proc/net/snmp6': `Ip6FragOKs      \t0\nIp6FragFails    \t${split[48]}\nIp6FragCreates  \t0\n`,
  });
  function connectUdp({ address }) {
    const socket = Object.assign(new EventEmitter(), { close() {}, address: () => ({ address }) });
    socket.send = (datagram, onSent) => {
      const [bytes, echo] = [datagram.length + ipAndUdpBytes(address), decodeEcho(datagram)];
      if (!routeMtus[address]) return queueMicrotask(() => onSent(new Error('EPERM')));
      sent.push({ bytes, isEcho: echo !== undefined });
      if (bytes > routeMtus[address]) split[ipAndUdpBytes(address)]++;
      else if (echo) setImmediate(() => socket.emit('message', encodeEcho({ ...echo, kind: 'reply' })));
      queueMicrotask(() => onSent(null));
    };
    setImmediate(() => socket.emit('connect'));
    return socket;
  }
  const dialer = { connectUdp };
  const self = createSurroundings({ network: 'pod', hostIps: [], dialer, readKernelFile: (path) => files()[path] });
  const echo = (target, packetBytes) =>
    probeEcho({ transport: Transport.UDP, packetBytes }, { target, dialer, self, expiry: new Promise(() => {}) });
  return { sent, echo, ...self.routeMtus };
}

test.each([
  [V4, 1500],
  [V4, 1499],
  [V4, 1450],
  [V6, 1280],
])('a full-size echo to %o keeps to a route MTU of %i', async (peer, mtu) => {
  const { echo, sent, usual } = podWith({ [peer.address]: mtu });
  expect((await echo(peer, 1500)).reason).toBe(Reason.ANSWERED);
  expect(sent.filter(({ isEcho }) => isEcho)).toEqual([{ bytes: mtu, isEcho: true }]);
  expect(usual()).toBe(mtu);

  sent.length = 0;
  await echo(peer, 1500);
  expect(sent.map(({ bytes }) => bytes)).toEqual([mtu, mtu]);
});

test('a small echo needs no trial', async () => {
  const { echo, sent } = podWith({ [V4.address]: 1450 });
  await echo(V4, 0);
  expect(sent).toHaveLength(1);
});

test('the reported MTU is that of the narrower family, and not of one narrow path', async () => {
  const { measure, usual } = podWith({ [V4.address]: 1450, [OTHER_V4.address]: 1000, [V6.address]: 1430 });
  expect(usual()).toBe(1500);
  await Promise.all([V4, OTHER_V4].map(measure));
  expect(usual()).toBe(1450);
  await measure(V6);
  expect(usual()).toBe(1430);
});

test('a lower MTU is found at once, a higher one later, and a refusal to send changes nothing', async () => {
  const routes = { [V4.address]: 1450 };
  const { measure } = podWith(routes);
  const found = [];
  for (const mtu of [1450, 1400, 0, 1480]) {
    routes[V4.address] = mtu;
    found.push(await measure(V4));
  }
  const later = performance.now() + 600_000;
  const clock = vi.spyOn(performance, 'now').mockReturnValue(later);
  onTestFinished(() => clock.mockRestore());
  expect([...found, await measure(V4)]).toEqual([1450, 1400, 1400, 1400, 1480]);
});
