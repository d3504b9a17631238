import { isIP } from 'node:net';

/** Every address that a hosts file gives a name, in the file's order. Case is ignored, and no search list applies. */
export function lookUpHostsFile(text: string, name: string): string[] {
  const wanted = name.toLowerCase();
  const addresses = new Set<string>();
  for (const line of text.split('\n')) {
    const [content = ''] = line.split('#', 1);
    const [address = '', ...names] = content.trim().split(/\s+/);
    if (isIP(address) !== 0 && names.some((each) => each.toLowerCase() === wanted)) addresses.add(address);
  }
  return [...addresses];
}
