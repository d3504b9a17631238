// A routing entry may have a lower MTU than its device, as with Cilium. Neither /proc nor Node shows that MTU, but
// the kernel counts the packets that it splits. So trial datagrams find it, whether or not they arrive.
import type { Socket } from 'node:dgram';
import { once } from 'node:events';
import type { Dialer, Endpoint } from '../basics/dialer.ts';
import type { ReadKernelFile } from '../kernel/files.ts';
import { countFragmented } from '../kernel/fragments.ts';
import { defaultMtu } from '../kernel/routes.ts';

/** The least recently used goes first. A plan has three peers in each family. */
const MAX_PEERS = 12;
/** Only a trial that is split can show that an MTU has not risen, so that is seldom tried. */
const RETRY_LARGER_MS = 600_000;
const LEAST_MTU = 576;
const MAX_PACKET_BYTES = 65_535;

export interface RouteMtus {
  /** The largest packet that leaves for this peer in one piece. Undefined where that cannot be measured. */
  measure(peer: Endpoint): Promise<number | undefined>;
  /** The MTU that peers should keep to, so that our replies are not split either. It is 0 if unknown. */
  usual(): number;
}

const isIpv6 = (address: string): boolean => address.includes(':');
export const ipAndUdpBytes = (address: string): number => (isIpv6(address) ? 48 : 28);

export function createRouteMtus(dialer: Dialer, read: ReadKernelFile): RouteMtus {
  const known = new Map<string, { bytes: number; searchedAtMs: number }>();

  /** A connected socket sends at once, so no other packet of ours comes between the two counts. */
  function isSplit(socket: Socket, address: string, bytes: number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const before = countFragmented(read, isIpv6(address));
      // The peer ignores what is no echo.
      socket.send(Buffer.alloc(bytes - ipAndUdpBytes(address)), (error) =>
        error ? reject(error) : resolve(after !== before),
      );
      const after = countFragmented(read, isIpv6(address));
    });
  }

  async function search(peer: Endpoint, mostBytes: number): Promise<number> {
    const socket = dialer.connectUdp(peer).on('error', () => {});
    try {
      await once(socket, 'connect');
      let [fits, tooLarge] = [LEAST_MTU, mostBytes + 1];
      for (let bytes = mostBytes; bytes > fits; bytes = (fits + tooLarge) >> 1) {
        if (await isSplit(socket, peer.address, bytes)) tooLarge = bytes;
        else fits = bytes;
      }
      return fits;
    } finally {
      socket.close();
    }
  }

  return {
    async measure(peer) {
      const { address } = peer;
      const deviceMtu = Math.min(defaultMtu(read), MAX_PACKET_BYTES);
      if (deviceMtu < LEAST_MTU || countFragmented(read, isIpv6(address)) === undefined) return undefined;
      const last = known.get(address);
      const isRecent = last && performance.now() - last.searchedAtMs < RETRY_LARGER_MS;
      const from = isRecent ? last : { bytes: deviceMtu, searchedAtMs: performance.now() };
      // The echo that follows meets the same error, and reports it.
      const bytes = await search(peer, from.bytes).catch(() => undefined);
      if (bytes === undefined) return last?.bytes;
      known.delete(address);
      known.set(address, { ...from, bytes });
      for (const oldest of [...known.keys()].slice(0, -MAX_PEERS)) known.delete(oldest);
      return bytes;
    },
    usual() {
      // One narrow path must not shrink the echoes on all others, so each family counts with its widest.
      const widest = new Map<boolean, number>();
      for (const [address, { bytes }] of known)
        widest.set(isIpv6(address), Math.max(bytes, widest.get(isIpv6(address)) ?? 0));
      return Math.min(defaultMtu(read), ...widest.values());
    },
  };
}
