import { expect, test } from 'vitest';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { findLimit } from './size-limit.ts';

const search = (mostBytes, reasonFor) =>
  findLimit(mostBytes, new Promise(() => {}), async (bytes) => ({ reason: reasonFor(bytes) }));
const upTo = (limit) => (bytes) => (bytes <= limit ? Reason.ANSWERED : Reason.TIMEOUT);

test.each([96, 97, 1399, 1450, 8999, 9000])('finds a limit of %i to the byte', async (limit) => {
  expect((await search(9000, upTo(limit))).largestPacketBytes).toBe(limit);
});

test('one lost packet does not move the limit', async () => {
  let lost = 0;
  const found = await search(1500, (bytes) => (bytes === 1400 && lost++ === 0 ? Reason.TIMEOUT : upTo(1400)(bytes)));
  expect(found.largestPacketBytes).toBe(1400);
});

test('a path that dies during the search has no limit', async () => {
  let sent = 0;
  expect(await search(1500, () => (sent++ === 0 ? Reason.ANSWERED : Reason.TIMEOUT))).toEqual({
    reason: Reason.TIMEOUT,
  });
});

test('a packet that could not be sent is not a packet that vanished', async () => {
  const found = await search(1500, (bytes) => (bytes > 1000 ? Reason.LOCAL_ERROR : Reason.ANSWERED));
  expect(found).toEqual({ reason: Reason.LOCAL_ERROR });
});
