import type { Call } from '../kube/exchange.ts';

/** One way to the aggregator's HTTP API. */
export type Send = <T>(call: Call & { timeoutMs: number }) => Promise<T>;

export interface Route {
  name: string;
  send: Send;
}
