import { get, type IncomingMessage } from 'node:http';
import { Reason, type ReloadProbe } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { addToTotals, type Totals } from './load-history.ts';
import { failureOf, malformed, type Outcome, type Prober } from './outcome.ts';
import { createReloadHistory, type ReloadCounts } from './reload-history.ts';

const MAX_BYTES = 1 << 20;
const MAX_LINE_LENGTH = 1024;
// Before version 1.7, the name had the word "count" in it.
const FAILED = /^coredns_reload_failed(?:_count)?_total (\d{1,9})$/m;
const TRIED = /^coredns_reload_version_info\{.{0,64}value="(\w{1,128})"/m;
// Metrics come sorted by name, so nothing of CoreDNS's own follows those of the Go runtime.
const PAST_COREDNS = /^go_/m;

interface Counts {
  reloads?: ReloadCounts;
  totals?: Totals;
}

/** Keeps no more than one line between chunks. */
async function readCounts(response: IncomingMessage): Promise<Counts> {
  const totals: Totals = {};
  let failed: string | undefined;
  let tried: string | undefined;
  let partial = '';
  let bytes = 0;
  for await (const chunk of response.setEncoding('latin1')) {
    const text = partial + chunk;
    const end = text.lastIndexOf('\n') + 1;
    // Dropping long lines bounds the work of the patterns.
    const lines = text
      .slice(0, end)
      .split('\n')
      .filter((line) => line.length <= MAX_LINE_LENGTH && !line.includes('_bucket{'))
      .join('\n');
    partial = text.slice(end, end + MAX_LINE_LENGTH);
    failed ??= FAILED.exec(lines)?.[1];
    tried ??= TRIED.exec(lines)?.[1];
    addToTotals(totals, lines);
    bytes += chunk.length;
    if (bytes > MAX_BYTES || ((failed || totals.queries) && PAST_COREDNS.test(lines))) break;
  }
  return {
    reloads: failed === undefined ? undefined : { failed: Number(failed), tried: tried ?? '' },
    // The totals of a page that was cut short would be too low.
    totals: totals.queries === undefined || bytes > MAX_BYTES ? undefined : totals,
  };
}

/** The path is fixed and only a verdict and a few sums are reported, so this cannot be used to read anything else. */
export const probeReload: Prober<ReloadProbe> = async (_spec, { dialer, target, expiry, self }) => {
  const history = self?.reloads ?? createReloadHistory();
  const outcomeOf = ({ reloads, totals }: Counts): Outcome => ({
    reason: Reason.ANSWERED,
    reload: reloads && history(target.address, reloads, performance.now()),
    load: totals && self?.loads(target.address, totals, performance.now()),
  });
  try {
    const socket = dialer.connectTcp(target);
    const counts = await new Promise<Counts | Outcome>((resolve) => {
      const fail = (error: NodeJS.ErrnoException): void =>
        resolve(error.code?.startsWith('HPE_') ? malformed('not an HTTP response') : failureOf(error));
      socket.on('error', fail);
      socket.on('connect', () =>
        get({ path: '/metrics', createConnection: () => socket })
          .on('response', (response) => readCounts(response).then(resolve, fail))
          .on('error', fail),
      );
      expiry.then(resolve);
    }).finally(() => socket.destroy());
    return 'reason' in counts ? counts : outcomeOf(counts);
  } catch (error) {
    return failureOf(error);
  }
};
