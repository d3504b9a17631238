import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { caView, isComplete } from '../../../core/ingress/dns01/view.ts';
import { inspect } from '../../../core/ingress/links/inspect.ts';
import { DNS01_SET_UPS } from './dns01-set-ups.ts';
import type { Dns01Trial } from './dns01-trials.ts';
import type { Observed } from './observe.ts';
import type { Trial } from './sandbox-main.ts';
import { SET_UPS } from './set-ups.ts';

const NAMESPACES = ['--net', '--pid', '--mount-proc', '--fork', '--kill-child'];

let trials: Trial[];
let dns01Trials: Dns01Trial[];

beforeAll(async () => {
  const directory = mkdtempSync(join(tmpdir(), 'whydns-acme-'));
  const main = fileURLToPath(new URL('sandbox-main.ts', import.meta.url));
  try {
    await promisify(execFile)('unshare', [...NAMESPACES, process.execPath, '--import', 'tsx', main, directory], {
      env: { PATH: process.env.PATH },
      timeout: 180_000,
      killSignal: 'SIGKILL',
    });
    trials = JSON.parse(readFileSync(join(directory, 'trials.json'), 'utf8'));
    dns01Trials = JSON.parse(readFileSync(join(directory, 'dns01.json'), 'utf8'));
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
});

function ours({ probe, seen }: Observed) {
  const { chain, broken } = inspect(probe, seen);
  const verdicts = chain.attempts.map(({ ca: { result } }) =>
    result === 'passes' ? 'valid' : result === 'unknown' ? result : 'invalid',
  );
  return { verdict: verdicts.join(), cause: broken?.code };
}

const opposite = (status: string) => (status === 'valid' ? 'invalid' : 'valid');

describe.each(SET_UPS.map((setUp, index) => [setUp.title, setUp, index] as const))('%s', (_, setUp, index) => {
  const { cause, unknown, unknownInPublic, pebbleAlone, letsEncrypt } = setUp;
  const trial = () => trials[index] as Trial;

  const exception = unknown ? `no verdict, as ${unknown}` : pebbleAlone && `unlike Pebble, which ${pebbleAlone}`;
  test(`a private CA: ${exception ?? 'as Pebble'}`, () => {
    const { pebble, privateCa } = trial();
    expect(pebble.error?.detail ?? pebble.status).toMatch(setUp.pebble === 'valid' ? /^valid$/ : setUp.pebble);
    const verdict = unknown ? 'unknown' : pebbleAlone ? opposite(pebble.status) : pebble.status;
    expect(ours(privateCa)).toEqual({ verdict, cause });
  });

  if (unknownInPublic) {
    test(`a public CA: no verdict, as ${unknownInPublic}`, () => {
      expect(ours(trial().publicCa)).toEqual({ verdict: 'unknown', cause });
    });
    return;
  }

  test(`a public CA: ${letsEncrypt ? `unlike Pebble, Let's Encrypt ${letsEncrypt.differs}` : 'as Pebble'}`, () => {
    const { pebble, publicCa } = trial();
    expect(ours(publicCa)).toEqual(
      letsEncrypt ? { verdict: opposite(pebble.status), cause: letsEncrypt.cause } : { verdict: pebble.status, cause },
    );
  });
});

test.each(DNS01_SET_UPS.map((setUp, index) => [setUp.title, setUp, index] as const))(
  'DNS-01 with %s',
  (_, setUp, index) => {
    const { pebble, observed } = dns01Trials[index] as Dns01Trial;
    expect(pebble.error?.detail ?? pebble.status).toMatch(setUp.pebble === 'valid' ? /^valid$/ : setUp.pebble);
    const { chain, broken } = inspect(observed.probe, observed.seen);
    const verdict = chain.seen.dns01 && (isComplete(caView(chain, chain.seen.dns01)) ? 'valid' : 'invalid');
    expect({ verdict, cause: broken?.code }).toEqual({
      verdict: setUp.pebbleAlone ? opposite(pebble.status) : pebble.status,
      cause: setUp.cause,
    });
  },
);
