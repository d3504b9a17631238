// How the browser tests and the lab start Chromium.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // So that Chromium asks no resolver anything, whatever it is up to.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export function findChromium(): string {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!found) throw new Error('There is no chromium on the PATH. test/browser/install.sh installs it.');
  return found;
}
