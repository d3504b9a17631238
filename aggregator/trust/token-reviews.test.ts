import { expect, test, vi } from 'vitest';
import { createTokenReviews, FRESH_MS, MAX_CACHED, POD_GAP_MS, REVIEW_RATES } from './token-reviews.ts';

const CLAIMS = { namespace: 'ns', serviceaccount: { name: 'whydns-agent-pod' }, pod: { name: 'p', uid: 'u' } };

function setUp() {
  const clock = { now: 0 };
  const ask = vi.fn(async (token) => (token.startsWith('good') ? CLAIMS : undefined));
  const onError = vi.fn();
  const reviews = createTokenReviews(ask, onError, () => clock.now);
  const review = (token, caller = {}) =>
    reviews.review(token, { podUid: 'u', from: 'home', expiresAt: 1e9, ...caller });
  return { clock, ask, onError, review, knows: reviews.knows };
}

test('asks once for a token, again when that is old, and then believes a no', async () => {
  const { clock, ask, review, knows } = setUp();
  expect(await Promise.all([review('good'), review('good')])).toEqual([CLAIMS, CLAIMS]);
  clock.now = FRESH_MS - 1;
  expect(await review('good')).toEqual(CLAIMS);
  expect(ask).toHaveBeenCalledTimes(1);
  clock.now = FRESH_MS;
  ask.mockResolvedValue(undefined);
  expect([await review('good'), await review('good'), knows('good')]).toEqual(['rejected', 'postponed', false]);
});

test('an earlier yes outlasts a failing or silent API server, but not the token', async () => {
  const { clock, ask, onError, review } = setUp();
  await review('good');
  clock.now = FRESH_MS;
  ask.mockRejectedValue(new Error('away'));
  expect([await review('good'), await review('good2', { podUid: 'v' })]).toEqual([CLAIMS, 'failed']);
  expect(onError).toHaveBeenCalledTimes(1);
  clock.now += POD_GAP_MS;
  ask.mockRejectedValueOnce(new Error('away')).mockReturnValue(new Promise(() => undefined));
  await review('good');
  clock.now += POD_GAP_MS;
  expect(await review('good')).toEqual(CLAIMS);

  const expiring = setUp();
  await expiring.review('good', { expiresAt: 1000 });
  expiring.clock.now = 1000;
  expect(await expiring.review('good', { expiresAt: 1000 })).toBe('postponed');
});

test('junk from elsewhere is held to its rate, and an agent at its own address still gets in', async () => {
  const { clock, ask, review } = setUp();
  for (; clock.now < 10_000; clock.now += 2)
    await review(`junk${clock.now}`, { podUid: `${clock.now}`, from: 'elsewhere' });
  const { burst, perSecond } = REVIEW_RATES.elsewhere;
  expect(ask).toHaveBeenCalledTimes(burst + 10 * perSecond - 1);
  await review('junk', { from: 'elsewhere' });
  expect(await review('good')).toEqual(CLAIMS);
});

test("junk in one pod's name costs one review a gap, and leaves the budget to the others", async () => {
  const { clock, ask, review } = setUp();
  for (; clock.now < 2 * POD_GAP_MS; clock.now += 2) await review(`junk${clock.now}`);
  expect(ask).toHaveBeenCalledTimes(2);
  expect(await review('good', { podUid: 'v' })).toEqual(CLAIMS);
});

test('forgets the oldest token once it is full', async () => {
  let now = 0;
  const reviews = createTokenReviews(
    async () => CLAIMS,
    vi.fn(),
    () => now,
  );
  for (let index = 0; index <= MAX_CACHED; index++, now += 100)
    await reviews.review(`t${index}`, { podUid: `${index}`, from: 'home', expiresAt: 1e9 });
  expect(['t0', 't1', `t${MAX_CACHED}`].map(reviews.knows)).toEqual([false, true, true]);
});
