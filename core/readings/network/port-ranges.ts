// Which ranges of ports are closed on one path. A few ports are tried, and then more around each edge that they show.
import { type ConnectProbe, type EchoProbe, portProbe } from '../../kinds/index.ts';
import type { Reading } from '../base/reading.ts';
import { ask, type Failure, LEDGER, msSince, peek, roundsSince, type Scene } from '../base/scene.ts';

const LAST_PORT = 65_535;
/** Ports that firewall rules often name, or begin or end at. */
const LANDMARKS = [
  1,
  22,
  52,
  53,
  54,
  80,
  443,
  1024,
  1025,
  3000,
  5000,
  8080,
  8443,
  10_000,
  10_250,
  30_000,
  32_767,
  LAST_PORT,
];
// With these bounds, a survey tries fewer than 350 ports, and as a rule about 50.
const MAX_EDGES = 6;
const MAX_STEPS = 5;
const MAX_SEEDS = 8;
// A follow-up that is not asked for during four rounds is forgotten.
const RENEW_AFTER_ROUNDS = 3;
// A finding waits this many timeouts for the edges, which leaves a sweep the time to end.
const PATIENCE = 5;

export interface PortRanges extends Reading {
  /** The first and last port of each range that is closed, as far as is known by now. */
  closed: [number, number][];
}

export const NO_RANGES: PortRanges = { state: 'bad', closed: [], line: () => 'the ranges were not measured' };

export const isInRanges = ({ closed }: PortRanges, port: number): boolean =>
  closed.some(([first, last]) => port >= first && port <= last);

/** The round numbers between two ports, and the neighbours of both. Most rules end at one of those. */
function between(low: number, high: number): number[] {
  const step = 10 ** Math.floor(Math.log10(high - low - 1));
  const ports = [low + 1, high - 1];
  for (let port = (Math.floor(low / step) + 1) * step; port < high; port += step) ports.push(port);
  return ports;
}

function closedRanges(seen: [port: number, isOpen: boolean][]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const [index, [port, isOpen]] of seen.entries()) {
    const last = ranges.at(-1);
    if (isOpen) continue;
    if (last && seen[index - 1]?.[1] === false) last[1] = port;
    else ranges.push([port, port]);
  }
  return ranges;
}

/** `seeds` are ports that are known to matter. It reads bad once the edges are found, or have been sought for long. */
export function portRanges(scene: Scene, failure: Failure<ConnectProbe | EchoProbe>, seeds: number[]): PortRanges {
  const { probe: path, since } = failure;
  const to = { node: path.peer, network: 'pod', address: path.address, port: 0 } as const;
  const isOpen = new Map<number, boolean>();
  const sorted = () => [...isOpen].sort(([a], [b]) => a - b);

  /** Says whether all of these have a result. */
  function tryAll(ports: number[]): boolean {
    for (const port of ports) {
      const probe = portProbe(path, to, port);
      const last = peek(scene, probe)?.samples.at(-1);
      const isFresh = last !== undefined && last.at >= since;
      if (isFresh) isOpen.set(port, last.fault === undefined);
      const isDue = !isFresh || roundsSince(scene, last.at) >= RENEW_AFTER_ROUNDS;
      if (isDue && !scene[LEDGER].isRehearsal) ask(scene, probe);
    }
    return ports.every((port) => isOpen.has(port));
  }
  const gapsAtEdges = (): number[][] =>
    sorted().flatMap(([high, isHighOpen], index, all) => {
      const [low, isLowOpen] = all[index - 1] ?? [high, isHighOpen];
      return isLowOpen !== isHighOpen && high - low > 1 ? [between(low, high)] : [];
    });

  const isOutlined = tryAll([...LANDMARKS, ...seeds.slice(0, MAX_SEEDS)]);
  let isDone = isOutlined;
  for (let step = 0; isDone && step < MAX_STEPS; step++) isDone = tryAll(gapsAtEdges().slice(0, MAX_EDGES).flat());
  const isExact = isDone && gapsAtEdges().length === 0;
  return {
    state: isDone || (isOutlined && msSince(scene, since) > PATIENCE * scene.settings.timeoutMs) ? 'bad' : 'unknown',
    closed: closedRanges(sorted()),
    line: () =>
      `the ranges come from trying ${isOpen.size} ports from ${path.node} to ${path.peer}, and ${isExact ? 'those in between were not tried' : 'may be wider'}`,
  };
}
