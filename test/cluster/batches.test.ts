import { expect, test } from 'vitest';
import { planBatches } from './batches.ts';
import { parseOptions } from './options.ts';

const stacksOf = (args, running) => planBatches(parseOptions(args), running).batches.map(({ stack }) => stack);

test('each kind of lab is started once, and CI needs only the first', () => {
  expect(stacksOf([])).toEqual(['ipv4', 'dual', 'ipv6', 'nftables']);
  expect(stacksOf(['--ci'])).toEqual(['ipv4']);
});

test('a running lab takes only its own scenarios, and says what the others need', () => {
  expect(stacksOf([], 'ipv6')).toEqual(['ipv6']);
  expect(planBatches(parseOptions([]), 'ipv6').leftOut).toMatch(/up 3 ipv4.*up 3 dual.*up 3 nftables/);
  expect(() => stacksOf(['ipv6-healthy', 'nftables-healthy'], 'ipv6')).toThrow('up 3 nftables` for nftables-healthy');
});
