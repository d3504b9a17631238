import { onTestFinished } from 'vitest';
import { type StandIn, startStandIn } from './stand-in.ts';

export { SERVER_NAME, selfSigned } from './stand-in.ts';

/** A stand-in with quick rounds, which ends with the test. */
export async function fakeAggregator(): Promise<StandIn> {
  const standIn = await startStandIn(50);
  onTestFinished(standIn.close);
  return standIn;
}
