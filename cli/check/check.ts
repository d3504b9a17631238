// The aggregator's own sweep and diagnosis, with this process as the only agent.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dialer, type Endpoint, formatEndpoint } from '../../agent/basics/dialer.ts';
import { distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { isLocal } from '../../core/kinds/traits.ts';
import { type Progress, sweep } from '../../core/loop/sweep.ts';
import type { World } from '../../core/loop/world.ts';
import type { DnsServer, HostProbe } from '../../core/probes/probe.ts';
import { buildReport } from '../../core/report/report.ts';
import { parseResolvConf } from '../../core/resolvers/resolv-conf.ts';
import { withAdditions } from './additions.ts';
import { judgeChallengeRecord } from './challenge-record.ts';
import { createLocalAgent } from './local-agent.ts';
import type { AskedName } from './names.ts';
import { chooseNameserver } from './nameservers.ts';
import { createPace, NAMES_AT_ONCE } from './pace.ts';
import { resolvConfRemarks, withOnlyServer } from './resolv-conf.ts';
import { type CheckReport, chainsByName, type NameResult, nameResults, withoutResolverEchoes } from './results.ts';
import { walkSearchList } from './search-walk.ts';
import { DNS_PORT } from './server.ts';
import { MAX_SUFFIXES, standaloneSituation } from './situation.ts';
import { checkWeb } from './web.ts';

// In timeouts, for each group of names that run at once: three runs of a probe whose every step waits in vain.
const DEADLINE_PER_GROUP = 21;
// There is no second round, and the first results of a long list must not go stale before the last are in.
const ROUND_MS = 3_600_000;
const NO_CHALLENGE_AT_ALL = ['domain-not-registered', 'dns-upstream-timeout'];

export interface CheckRequest {
  names: AskedName[];
  acme: boolean;
  /** Also request each name's front page, and judge its certificate. */
  web?: boolean;
  resolvConf: string;
  /** Takes the place of the file's nameservers. */
  server?: Endpoint;
  dialer: Dialer;
  /** Of this machine's own addresses. */
  families: HostProbe['families'];
  timeoutMs?: number;
  onProgress?(progress: Progress): void;
}

function nameserver(endpoint: Endpoint): DnsServer {
  return { role: 'nameserver', ...endpoint };
}

async function runCheck(request: CheckRequest, signal: AbortSignal): Promise<CheckReport> {
  const { names, acme, server, families, timeoutMs = DEFAULT_SETTINGS.timeoutMs } = request;
  const settings = { ...DEFAULT_SETTINGS, timeoutMs, roundMs: ROUND_MS };
  const agent = createLocalAgent(request.dialer, settings, signal);
  const resolvConf = server ? withOnlyServer(request.resolvConf, server.address) : request.resolvConf;
  const resolver = parseResolvConf(resolvConf, 'glibc');
  const [first, ...rest] = distinct(resolver.nameservers).map((address) =>
    nameserver({ address, port: server?.port ?? DNS_PORT }),
  ) as [DnsServer, ...DnsServer[]];
  const { chosen, remarks } = await chooseNameserver(agent.run, [first, ...rest], settings, resolver.timeoutMs);

  const situation = standaloneSituation(
    { names, acme, resolvConf, resolver, server: chosen, families, settings },
    Date.now(),
  );
  const pace = createPace(names.length);
  const world: World = {
    situation: () => ({ ...situation, now: Date.now() }),
    sleep,
    async run(probe) {
      if (probe.kind === 'host') return walkSearchList(agent.run, probe, resolver.ndots).finally(pace.release);
      return isLocal(probe) ? undefined : agent.run(probe);
    },
  };
  const deadline = DEADLINE_PER_GROUP * Math.ceil(names.length / NAMES_AT_ONCE);
  const everything = { nodes: [], names: [], namespaces: [] };
  const assessment = await sweep(world, everything, pace.budget, request.onProgress, deadline);

  const report = buildReport(assessment);
  const results = nameResults(assessment);
  report.notChecked = withoutResolverEchoes(report.notChecked, results);
  const note = (check: string, reason: string, blamed: string[] = []): void =>
    void report.notChecked.push({ check, reason: plain(reason), nodes: [], names: blamed });
  if (agent.lastError && results.some(({ status }) => status === 'unknown')) {
    note('this machine', `A probe could not be run: ${agent.lastError}.`);
  }
  if (resolver.search.length > MAX_SUFFIXES) note('search domains', `Only the first ${MAX_SUFFIXES} were tried.`);
  const passed = acme ? results.filter(({ status }) => status === 'healthy').map(({ name }) => name) : [];
  if (passed.length > 0) {
    note(
      'a real challenge',
      'An invented token cannot show that one will pass, and the CA looks from elsewhere.',
      passed,
    );
  }
  let checked: CheckReport = {
    ...report,
    nameserver: formatEndpoint(chosen),
    names: results,
    remarks: [...resolvConfRemarks(request.resolvConf, !server), ...remarks].map((remark) => plain(remark)),
  };
  if (acme) {
    const chains = chainsByName(assessment);
    // A name with no address, or one that fails HTTP-01, may well use DNS-01.
    const mayUseDns01 = ({ code }: NameResult): boolean => !NO_CHALLENGE_AT_ALL.includes(code ?? '');
    checked = await withAdditions(checked, mayUseDns01, async ({ name }) => judgeChallengeRecord(chains.get(name)));
  }
  if (!request.web) return checked;
  const visitor = { run: agent.run, families, timeoutMs };
  const ports = new Map(names.map(({ name, httpsPort }) => [name, httpsPort]));
  const passes = ({ status }: NameResult): boolean => status === 'healthy';
  return withAdditions(checked, passes, (result) => checkWeb(result, visitor, ports.get(result.name)));
}

export function check(request: CheckRequest): Promise<CheckReport> {
  // Repeats that are still under way at the end would keep the process alive.
  const done = new AbortController();
  setMaxListeners(0, done.signal);
  return runCheck(request, done.signal).finally(() => done.abort());
}
