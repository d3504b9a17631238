import { get, type IncomingMessage } from 'node:http';
import { Reason, type ReloadProbe } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { failureOf, malformed, type Outcome, type Prober } from './outcome.ts';
import { createReloadHistory, type ReloadCounts } from './reload-history.ts';

const MAX_BYTES = 1 << 20;
const MAX_LINE_LENGTH = 1024;
// Before version 1.7, the name had the word "count" in it.
const FAILED = /^coredns_reload_failed(?:_count)?_total (\d{1,9})$/m;
const TRIED = /^coredns_reload_version_info\{.{0,64}value="(\w{1,128})"/m;
// Metrics come sorted by name, so nothing of CoreDNS's own follows those of the Go runtime.
const PAST_COREDNS = /^go_/m;

/** Keeps no more than one line between chunks. */
async function readCounts(response: IncomingMessage): Promise<ReloadCounts | undefined> {
  let failed: string | undefined;
  let tried: string | undefined;
  let partial = '';
  let bytes = 0;
  for await (const chunk of response.setEncoding('latin1')) {
    const text = partial + chunk;
    const end = text.lastIndexOf('\n') + 1;
    const lines = text.slice(0, end);
    partial = text.slice(end, end + MAX_LINE_LENGTH);
    failed ??= FAILED.exec(lines)?.[1];
    tried ??= TRIED.exec(lines)?.[1];
    bytes += chunk.length;
    if (bytes > MAX_BYTES || (failed && PAST_COREDNS.test(lines))) break;
  }
  return failed === undefined ? undefined : { failed: Number(failed), tried: tried ?? '' };
}

/** The path is fixed and only a verdict is reported, so this cannot be used to read anything else. */
export const probeReload: Prober<ReloadProbe> = async (_spec, { dialer, target, expiry, self }) => {
  const history = self?.reloads ?? createReloadHistory();
  const outcomeOf = (counts: ReloadCounts | undefined): Outcome => ({
    reason: Reason.ANSWERED,
    reload: counts && history(target.address, counts, performance.now()),
  });
  try {
    const socket = dialer.connectTcp(target);
    const counts = await new Promise<ReloadCounts | Outcome | undefined>((resolve) => {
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
    return counts && 'reason' in counts ? counts : outcomeOf(counts);
  } catch (error) {
    return failureOf(error);
  }
};
