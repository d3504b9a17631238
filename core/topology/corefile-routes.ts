// Where a Corefile sends a name, and on which port it offers its metrics.
import { isLoopback, isUnder } from '../basics/names.ts';
import { zoneOf } from './corefile.ts';
import type { Entry, Syntax } from './corefile-syntax.ts';

const DNS_PORT = 53;

export const named = ({ inner }: Entry, name: string): Entry[] => inner.filter(({ words }) => words[0] === name);
export const argumentsOf = ({ words }: Entry): string[] => words.slice(1);

/** With no zone given, a plugin takes all that reaches its block. */
export function covers(zones: string[], name: string): boolean {
  return zones.length === 0 || zones.map(zoneOf).some((zone) => zone === '' || isUnder(name, zone));
}

/** The zones that a block serves as plain DNS on this port. */
function zonesOn({ words }: Entry, port: number): string[] {
  const isPlain = (key: string): boolean => !key.includes('://') || key.startsWith('dns://');
  // A port that comes from the environment is taken to be the right one.
  const portOf = (key: string): number => (key.includes(':{') ? port : Number(/:(\d+),?$/.exec(key)?.[1] ?? DNS_PORT));
  const keys = words.filter((key) => isPlain(key) && !key.startsWith('(') && portOf(key) === port);
  return keys.map((key) => zoneOf(key.replace(/:\{.*/, '')));
}

export const blocksOn = ({ blocks }: Syntax, port: number): Entry[] =>
  blocks.filter((block) => block.inner.length > 0 && zonesOn(block, port).length > 0);

/** The block with the longest zone that holds the name. */
export function blockFor(syntax: Syntax, port: number, name: string): Entry | undefined {
  const fitting = blocksOn(syntax, port).flatMap((block) =>
    zonesOn(block, port).flatMap((zone) => (covers([zone], name) ? { block, zone } : [])),
  );
  return fitting.sort((a, b) => b.zone.length - a.zone.length)[0]?.block;
}

export const fallsThrough = (plugin: Entry, name: string): boolean =>
  named(plugin, 'fallthrough').some((option) => covers(argumentsOf(option), name));

export function forwardFor(block: Entry, name: string): Entry | undefined {
  const isExcepted = (forward: Entry): boolean => named(forward, 'except').some((it) => covers(argumentsOf(it), name));
  return named(block, 'forward').find((it) => covers(it.words.slice(1, 2), name) && !isExcepted(it));
}

export const kubernetesFor = (block: Entry, name: string): Entry | undefined =>
  named(block, 'kubernetes').find((plugin) => covers(argumentsOf(plugin), name));

/** The zones that have a `forward` line of their own, in a block of their own or in the root's. */
export function forwardedZones(syntax: Syntax, port: number): Map<string, Entry> {
  const zones = new Map<string, Entry>();
  for (const block of blocksOn(syntax, port))
    for (const forward of named(block, 'forward')) {
      const from = zoneOf(forward.words[1] ?? '');
      for (const served of zonesOn(block, port)) {
        const zone = covers([from], served) ? served : covers([served], from) ? from : '';
        if (zone && !zones.has(zone)) zones.set(zone, forward);
      }
    }
  return zones;
}

export const reloads = ({ blocks }: Syntax): boolean => blocks.some((block) => named(block, 'reload')[0]);

/** The first max_concurrent of any forward line, as it is written. */
export function concurrencyLimit({ blocks }: Syntax): string | undefined {
  const forwards = blocks.flatMap((block) => named(block, 'forward'));
  return forwards.flatMap((forward) => named(forward, 'max_concurrent'))[0]?.words[1];
}

/** Undefined where CoreDNS offers no metrics, or offers them only inside its pod. */
export function metricsPort({ blocks }: Syntax): number | undefined {
  for (const { words } of blocks.flatMap((block) => named(block, 'prometheus'))) {
    const [, host = '', port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(words[1] ?? '') ?? [];
    if (Number(port) > 0 && Number(port) <= 0xffff && host !== 'localhost' && !isLoopback(host)) return Number(port);
  }
  return undefined;
}
