// A resolver moves on from a dead nameserver, so the check does too, and says so.
import { setTimeout as sleep } from 'node:timers/promises';
import { duration } from '../../core/basics/words.ts';
import { THIS_MACHINE } from '../../core/cluster/origin.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { FAILURES_TO_CONFIRM } from '../../core/evidence/series.ts';
import { dnsProbe } from '../../core/kinds/dns.ts';
import { judge } from '../../core/kinds/traits.ts';
import { type Fault, faultWords, isNoReply } from '../../core/probes/fault.ts';
import type { DnsServer } from '../../core/probes/probe.ts';
import { server as describe } from '../../core/probes/words.ts';
import { outsideQuestion } from '../../core/topology/questions.ts';
import type { RunProbe } from './local-agent.ts';

// In timeouts. The tries overlap, so that a dead server is waited for only once.
const TRY_GAP = 0.125;

/** Undefined as soon as one try is answered. */
function faultOf(run: RunProbe, server: DnsServer, settings: Settings): Promise<Fault | undefined> {
  const probe = dnsProbe(THIS_MACHINE, server, outsideQuestion(settings.outsideName ?? ''));
  let answered = false;
  return new Promise((resolve) => {
    const tries = Array.from({ length: FAILURES_TO_CONFIRM }, async (_, index): Promise<Fault | undefined> => {
      await sleep(index * TRY_GAP * settings.timeoutMs);
      if (answered) return undefined;
      const outcome = await run(probe);
      const fault = outcome ? judge(probe, outcome) : 'dial-error';
      answered ||= fault === undefined;
      if (answered) resolve(undefined);
      return fault;
    });
    void Promise.all(tries).then((faults) => resolve(faults.at(-1)));
  });
}

/** The first that resolves an outside name, or else the first that replies at all. */
export async function chooseNameserver(
  run: RunProbe,
  servers: [DnsServer, ...DnsServer[]],
  settings: Settings,
  glibcWaitMs: number,
): Promise<{ chosen: DnsServer; remarks: string[] }> {
  const [first] = servers;
  if (servers.length === 1) return { chosen: first, remarks: [] };
  const all = await Promise.all(
    servers.map(async (server) => ({ server, fault: await faultOf(run, server, settings) })),
  );
  const best = all.find(({ fault }) => !fault) ?? all.find(({ fault }) => fault !== 'dial-error' && !isNoReply(fault));
  const chosen = best?.server ?? first;
  const remarks = all.flatMap(({ server, fault }, index) => {
    if (!fault || server === chosen) return [];
    const delays = fault === 'timeout' && index < servers.indexOf(chosen);
    const cost = delays
      ? ` It comes earlier, so glibc and Go wait about ${duration(glibcWaitMs)} for it on each query.`
      : '';
    return [
      `The ${describe(server)} failed all ${FAILURES_TO_CONFIRM} tries (${faultWords(fault)}).${cost} The check used ${chosen.address}.`,
    ];
  });
  return { chosen, remarks };
}
