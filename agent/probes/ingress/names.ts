export function plainName(name: string): string {
  return name.toLowerCase().replace(/\.$/, '');
}

/** True for the zone's own name too. */
export function isWithin(name: string, zone: string): boolean {
  return zone === '' || name === zone || name.endsWith(`.${zone}`);
}

export function parentOf(name: string): string {
  return name.split('.').slice(1).join('.');
}
