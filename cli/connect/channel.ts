import type { Call } from '../kube/exchange.ts';

export type Send = <T>(call: Call & { timeoutMs: number }) => Promise<T>;

/** One of the command's ways to the aggregator's HTTP API. */
export interface Channel {
  name: string;
  send: Send;
}
