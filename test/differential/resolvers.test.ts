import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { lookUpHostsFile } from '../../core/resolvers/hosts-file.ts';
import { simulateLookup } from '../../core/resolvers/lookup.ts';
import { RESOLVERS, type ResolverName } from '../../core/resolvers/resolv-conf.ts';
import { buildClients, isMuslOlderThan } from './build-clients.ts';
import { BASE_CONF, CASES, type Case } from './cases.ts';
import { type Observation, type Sandbox, startSandbox, type Trial } from './sandbox.ts';
import { replyTo } from './script.ts';

/** Under the shortest timeout, so that a wait too many or too few still shows. It applies to each gap afresh. */
const SLACK_MS = 800;

let directory: string;
let sandbox: Sandbox | undefined;

beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), 'whydns-differential-'));
  buildClients(directory);
  sandbox = await startSandbox(directory);
});

afterAll(async () => {
  await sandbox?.stop();
  rmSync(directory, { recursive: true, force: true });
});

function run(trial: Trial) {
  if (!sandbox) throw new Error('The sandbox is not running.');
  return sandbox.run(trial);
}

function trialOf(each: Case, resolver: ResolverName): Trial {
  const subnet = each.implicitServer ? '127.0.0' : `127.${RESOLVERS.indexOf(resolver) + 1}.${CASES.indexOf(each)}`;
  const servers = Object.fromEntries(each.servers.map((script, index) => [`${subnet}.${index + 1}`, script]));
  const lines = each.implicitServer ? [] : Object.keys(servers).map((address) => `nameserver ${address}\n`);
  const resolvConf = `${lines.join('')}${BASE_CONF}${each.conf ?? ''}\n`;
  return { resolver, name: each.name ?? 'app', resolvConf, hosts: '', servers };
}

/** Queries that are sent together can arrive in any order, so order is compared within each type and server. */
function lanesOf(queries: Observation['queries'], randomStart = false) {
  const lanes: Record<string, Observation['queries']> = {};
  for (const query of queries) {
    const server = randomStart ? query.server === queries[0]?.server : query.server;
    const key = `${query.type} ${server}`;
    lanes[key] = [...(lanes[key] ?? []), query];
  }
  return Object.entries(lanes).sort(([a], [b]) => a.localeCompare(b));
}

const namesOf = (lanes: ReturnType<typeof lanesOf>) =>
  lanes.map(([key, queries]) => `${key}: ${queries.map(({ name }) => name).join(' ')}`);

/** The time before each query of a lane, and from the last one to the end of the lookup. */
const gapsOf = (lanes: ReturnType<typeof lanesOf>, endMs: number) =>
  (lanes.length > 0 ? lanes.map(([, queries]) => queries) : [[]]).flatMap((queries) =>
    [...queries.map(({ startMs }) => startMs), endMs].map((ms, index, all) => ms - (all[index - 1] ?? 0)),
  );

describe.concurrent.each(RESOLVERS)('%s', (resolver) => {
  for (const each of CASES) {
    const trial = trialOf(each, resolver);
    const model = simulateLookup(resolver, trial.resolvConf, trial.name, (query) =>
      replyTo(trial.servers[query.server] ?? 'closed', query),
    );

    const { difference } = each;
    if (difference?.resolver === resolver && (!difference.fixedInMusl || isMuslOlderThan(difference.fixedInMusl))) {
      const who = difference.fixedInMusl ? `musl before ${difference.fixedInMusl}` : resolver;
      test(`${each.title}: unlike the model, ${who} ${difference.why}`, async ({ expect }) => {
        expect((await run(trial)).result).toBe(difference.result);
        expect(model.result).not.toBe(difference.result);
      });
      continue;
    }

    test(each.title, async ({ expect }) => {
      const real = await run(trial);
      const randomStart = each.randomStart && resolver === 'glibc';
      const realLanes = lanesOf(real.queries, randomStart);
      const modelLanes = lanesOf(
        model.steps.filter(({ outcome }) => outcome !== 'port-unreachable'),
        randomStart,
      );
      expect({ result: model.result, addresses: model.addresses.toSorted(), names: namesOf(modelLanes) }).toEqual({
        result: real.result,
        addresses: real.addresses.toSorted(),
        names: namesOf(realLanes),
      });

      const realGaps = gapsOf(realLanes, real.ms);
      const modelGaps = gapsOf(modelLanes, model.ms);
      const errorMs = Math.max(...modelGaps.map((ms, index) => Math.abs(ms - Number(realGaps[index]))));
      expect(errorMs, `gaps of ${modelGaps} ms modelled, ${realGaps} ms seen`).toBeLessThan(SLACK_MS);
    });
  }

  test('the hosts file answers before any query', async ({ expect }) => {
    const hosts = '192.0.2.1 other # app\n#192.0.2.2 app\nnonsense app\n192.0.2.3\tfirst app\n2001:db8::3 app\n';
    const real = await run({ resolver, name: 'app', resolvConf: '', hosts, servers: { '127.0.0.1': [] } });
    expect(lookUpHostsFile(hosts, 'app').toSorted()).toEqual(real.addresses.toSorted());
    expect(real).toMatchObject({ result: 'found', queries: [] });
  });
});
