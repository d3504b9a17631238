import { Writable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPieces } from '../../core/basics/json-pieces.ts';
import { sendPieces } from './json-stream.ts';

test('the pieces join to what JSON.stringify gives', () => {
  const property = fc.property(fc.jsonValue(), (json) => {
    const value = { left: undefined, json, list: [undefined, json] };
    expect([...jsonPieces(value)].join('')).toBe(`${JSON.stringify(value)}\n`);
  });
  fc.assert(property, { seed: 1 });
});

test('a reader that takes nothing is cut off, and no more is made for it', async () => {
  let made = 0;
  const item = { toJSON: () => String(made++).padEnd(100_000) };
  const stalled = new Writable({ write() {} });
  await sendPieces(stalled, jsonPieces({ evidence: { series: Array(100).fill(item) } }), 1);
  expect([stalled.destroyed, made]).toEqual([true, 3]);
});
