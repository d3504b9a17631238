import { expect, test } from 'vitest';
import { lines } from './lines.ts';

test.each([1, 2, 5, 100])('splits chunks of %i bytes, and survives a line that is too long', async (size) => {
  const bytes = Buffer.from('añb\nfar too long\n1234\ncut');
  const chunks = Array.from({ length: bytes.length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
  const seen = [];
  for await (const line of lines(chunks, 4)) seen.push(line);
  expect(seen).toEqual(['añb', undefined, '1234']);
});
