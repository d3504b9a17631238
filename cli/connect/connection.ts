// Finds a channel to the aggregator that works just now. Bad node names break one, and a bad overlay the other.
import { ApiError, statusCode } from '../../core/api/api-error.ts';
import { type Failure, race } from '../../runtime/race.ts';
import { explainApiError, type Kube } from '../kube/api.ts';
import { type Call, Refusal, reasonOf } from '../kube/exchange.ts';
import { CliError } from '../terminal/exit.ts';
import { blame, whyApiIsAway } from './blame.ts';
import type { Channel } from './channel.ts';
import { readInstall } from './install.ts';
import { portForwardChannel } from './port-forward.ts';
import { proxyChannel } from './proxy.ts';

/** A healthy channel answers well within this, even from another continent. */
const HEAD_START_MS = 700;
const PROBE_TIMEOUT_MS = 4000;
/** Twice what a sweep takes at the usual settings. */
const CALL_TIMEOUT_MS = 30_000;
/** Guarded, so that it proves the token too. */
const PROBE_PATH = '/api/v1/report';

export interface Aggregator {
  /** The name of the channel in use. */
  channel: string;
  /** Sent once, by that channel. Rejects with a CliError. */
  json<T>(call: Call): Promise<T>;
}

/** The Kubernetes API answers, and no answer came from the aggregator. `details` has a line for each channel. */
export class UnreachableError extends CliError {}

/** The aggregator itself answered, with this HTTP status. */
export class RefusedError extends CliError {
  readonly status: number;

  constructor({ message, code }: Refusal) {
    super(message);
    this.status = code;
  }
}

function describe({ entrant: { name }, error }: Failure<Channel>): string {
  const wrongToken = error instanceof Refusal && error.code === 401;
  return `By ${name}: ${wrongToken ? 'the aggregator rejects the API token' : reasonOf(error)}`;
}

/** Without the API server there is no stored report either, so this is no UnreachableError. */
async function requireApi(kube: Kube, failures: string[], signal?: AbortSignal): Promise<void> {
  const reason = await whyApiIsAway(kube, signal);
  if (reason === undefined) return;
  throw new CliError(
    `The Kubernetes API at ${kube.host} stopped answering: ${reason}`,
    ...failures,
    'The API server may be restarting. This says nothing about the aggregator. Try again once kubectl works.',
  );
}

function over(kube: Kube, channel: Channel): Aggregator {
  return {
    channel: channel.name,
    json: <T>(call: Call) =>
      channel.send<T>({ timeoutMs: CALL_TIMEOUT_MS, ...call }).catch(async (error) => {
        if (error instanceof CliError) throw error;
        if (error instanceof Refusal && error.code !== 401) throw new RefusedError(error);
        const how = describe({ entrant: channel, error });
        await requireApi(kube, [how], call.signal);
        throw new UnreachableError(blame(kube, error), how);
      }),
  };
}

/** `report` is the continuous one, unchecked. Channels are tried with it, as a small answer would hide a bad MTU. */
export async function connectToAggregator(kube: Kube): Promise<Aggregator & { report: unknown }> {
  const losers = new AbortController();
  const { signal } = losers;
  const install = readInstall(kube, signal);
  const channels = [proxyChannel(kube, install), portForwardChannel(kube, install)];
  const result = await race(channels, {
    attempt: async (channel) => ({
      ...over(kube, channel),
      report: await channel.send({ path: PROBE_PATH, timeoutMs: PROBE_TIMEOUT_MS, signal }),
    }),
    staggerMs: HEAD_START_MS,
  }).finally(() => losers.abort());
  if ('winner' in result) return result.winner;

  // The message lists the channels in a fixed order, whichever failed first.
  const failures = channels.flatMap((channel) => result.failures.filter(({ entrant }) => entrant === channel));
  // Both channels begin by listing the pods, so they share the error if the API server itself is the trouble.
  const [first, second] = failures.map(({ error }) => error);
  if (first === second && !(first instanceof ApiError)) throw explainApiError(kube, 'find the aggregator', first);
  if (statusCode(first) === 401 && !(first instanceof Refusal))
    throw explainApiError(kube, 'find the aggregator', first);
  await requireApi(kube, failures.map(describe));
  throw new UnreachableError(
    `Cannot reach the aggregator in the namespace ${kube.namespace}.`,
    ...failures.map(describe),
  );
}
