// The little of a Corefile that diagnosis needs.

export interface Corefile {
  /** What follows `forward .` in the server block for the root zone. */
  forwardTo: string[];
  /** Only the first upstream is asked while it lives. */
  sequential: boolean;
  /** The zones that are not forwarded there. */
  otherZones: string[];
  /** The zones of the kubernetes plugin. Empty where the file does not say. */
  clusterDomains: string[];
}

export const zoneOf = (word: string): string =>
  word
    .toLowerCase()
    .replace(/^\w+:\/\//, '')
    .replace(/,$/, '')
    .replace(/:\d+$/, '')
    .replace(/\.$/, '');

export function parseCorefile(text: string): Corefile {
  const corefile: Corefile = { forwardTo: [], sequential: false, otherZones: [], clusterDomains: [] };
  let depth = 0;
  let zones: string[] = [];
  for (const line of text.split('\n')) {
    const words = line.replace(/#.*/, '').trim().split(/\s+/);
    const values = words.filter((word) => word !== '{' && word !== '}' && word !== '');
    const [directive, ...rest] = values;
    if (depth === 0) {
      zones = values.map(zoneOf);
      corefile.otherZones.push(...zones.filter(Boolean));
    } else if (directive === 'kubernetes') {
      const named = rest.length > 0 ? rest.map(zoneOf) : zones;
      corefile.clusterDomains.push(...named.filter((zone) => zone && !zone.endsWith('.arpa') && !zone.includes('/')));
    } else if (zones.includes('')) {
      if (directive === 'forward' && rest[0] === '.' && corefile.forwardTo.length === 0)
        corefile.forwardTo = rest.slice(1);
      else if (directive === 'forward' && rest[0] !== '.') corefile.otherZones.push(zoneOf(rest[0] ?? ''));
      else if (directive === 'except') corefile.otherZones.push(...rest.map(zoneOf));
      else if (directive === 'policy') corefile.sequential = rest[0] === 'sequential';
    }
    depth += words.filter((word) => word === '{').length - words.filter((word) => word === '}').length;
  }
  return corefile;
}
