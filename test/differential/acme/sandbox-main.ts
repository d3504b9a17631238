// Plays every set-up, and writes what Pebble and the agent saw to trials.json and dns01.json.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { CHALLENGE_PREFIX } from '../../../core/ingress/targets.ts';
import { createAcmeClient, type Ruling } from './acme-client.ts';
import { playDns01, resolvePublicly } from './dns01-trials.ts';
import { answerForSites, serveReplies } from './name-server.ts';
import {
  DNS01_SERVERS,
  ELSEWHERE,
  LETS_ENCRYPT,
  NAME_SERVER,
  PRIVATE_ADDRESS,
  SOLVER_PORT,
  siteOf,
  ZONE,
} from './network.ts';
import { startNginx } from './nginx.ts';
import { type Observed, observe } from './observe.ts';
import { PEBBLE_URL, startPebble } from './pebble.ts';
import { SET_UPS } from './set-ups.ts';

export interface Trial {
  pebble: Ruling;
  privateCa: Observed;
  publicCa: Observed;
}

const SELF_SIGN =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=sandbox -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem';

const [directory] = process.argv.slice(2);
if (!directory || process.pid !== 1 || Object.keys(networkInterfaces()).length > 0) {
  throw new Error('This runs only in the new namespaces that the differential test makes.');
}

const records = new Map([
  ...SET_UPS.map((_, index): [string, string] => [siteOf(index).name, siteOf(index).address]),
  [ELSEWHERE.name, ELSEWHERE.address],
  [ELSEWHERE.privateName, ELSEWHERE.address],
  [`intranet.${ZONE}`, PRIVATE_ADDRESS],
]);
const additions = [...new Set([NAME_SERVER, ...Object.values(DNS01_SERVERS), ...records.values()])].map(
  (address) => `address add ${address} dev lo`,
);
execFileSync('ip', ['-batch', '-'], { input: ['link set lo up', ...additions, ''].join('\n') });
// An empty /run hides any nscd, which would resolve outside the namespace.
execFileSync('mount', ['-n', '-t', 'tmpfs', 'none', '/run']);
execFileSync('openssl', SELF_SIGN.split(' '), { cwd: directory, stdio: 'pipe' });

const keys = new Map<string | undefined, string>();
const solver = createServer(({ url }, response) => {
  const key = keys.get(url?.split('?')[0]);
  response.writeHead(key ? 200 : 404, { 'content-type': 'text/plain' }).end(key);
});
await once(solver.listen(SOLVER_PORT, '127.0.0.1'), 'listening');
await serveReplies(NAME_SERVER, (name, type) =>
  name.endsWith('.net') ? resolvePublicly(name, type) : answerForSites(records, name, type),
);
startNginx(directory, SET_UPS);
startPebble(directory);
const order = await createAcmeClient(PEBBLE_URL, readFileSync(join(directory, 'cert.pem')));

const trials: Trial[] = [];
for (const [index, { allowedRanges }] of SET_UPS.entries()) {
  const site = siteOf(index);
  const challenge = await order(site.name);
  keys.set(CHALLENGE_PREFIX + challenge.token, challenge.key);
  trials.push({
    privateCa: await observe(site, challenge, PEBBLE_URL, allowedRanges),
    publicCa: await observe(site, challenge, LETS_ENCRYPT, allowedRanges),
    pebble: await challenge.validate(),
  });
}
writeFileSync(join(directory, 'trials.json'), JSON.stringify(trials));
writeFileSync(join(directory, 'dns01.json'), JSON.stringify(await playDns01(order)));
// This is the first process of its PID namespace, so nginx and Pebble end with it.
process.exit();
