// A cause is right because of its own conditions and what it declares, and not because of its place in a list.
import { describe, expect, test } from 'vitest';
import { loadEvidence } from '../core/evidence/snapshot.ts';
import { CAUSES, inOrder } from '../core/findings/catalogue.ts';
import { diagnose } from '../core/findings/engine.ts';
import { buildTopology } from '../core/topology/topology.ts';
import { RECORDINGS, readRecording } from './recordings.ts';

const recordings = RECORDINGS.map((name) => {
  const { evidence, expect: expected } = readRecording(name);
  const snapshot = loadEvidence(evidence);
  const topology = buildTopology(snapshot.inventory, snapshot.agents);
  const conclude = (causes) => diagnose(snapshot, topology, causes).conclusions;
  const speaking = new Set();
  const overheard = (cause) => ({
    ...cause,
    diagnose(scene) {
      const verdicts = cause.diagnose(scene);
      if (verdicts.length > 0) speaking.add(cause.code);
      return verdicts;
    },
  });
  const whole = conclude(CAUSES.map(overheard));
  // A cause with no verdict claims nothing, so those that yield to it must do as well without it.
  const run = (causes) => conclude(causes.filter((cause) => cause === causes.at(-1) || speaking.has(cause.code)));
  return { name, codes: expected.map(({ code }) => code), conclude, whole, run };
});

/** The recordings of other faults on which the last of these causes gives a finding above info. */
function misfires(causes) {
  const { code } = causes.at(-1);
  const fires = ({ run }) => run(causes).some(({ cause, severity }) => cause.code === code && severity !== 'info');
  return recordings.filter((each) => !each.codes.includes(code) && fires(each)).map(({ name }) => name);
}

const withNoPredecessor = (code) => inOrder([{ ...CAUSES.find((cause) => cause.code === code), after: [] }]);

describe.each(CAUSES)('$code, with only the causes that it yields to,', (cause) => {
  const causes = [...CAUSES.filter(({ code }) => cause.yieldsTo.has(code)), cause];

  test("fires on no other cause's fault, and on every recording of its own", () => {
    expect(misfires(causes)).toEqual([]);
    const own = recordings.filter(({ codes }) => codes.includes(cause.code));
    expect(own.filter(({ run }) => !run(causes).some((each) => each.cause === cause))).toEqual([]);
  });
});

describe('with nothing to yield to,', () => {
  test('overlay-broken takes the faults of its more specific causes, but none where the hosts are cut off too', () => {
    const taken = misfires(withNoPredecessor('overlay-broken'));
    expect(taken).toContain('pod-route-missing');
    expect(taken).not.toContain('node-path-blocked');
  });

  test("kubelet-dns-mismatch takes a Service that moved, but leaves a node's broken cache alone", () => {
    expect(misfires(withNoPredecessor('kubelet-dns-mismatch'))).toEqual(['dns-service-recreated']);
  });
});

describe('the derived order', () => {
  test('gives the same findings however the causes are listed', () => {
    const reversed = inOrder(CAUSES.toReversed());
    const gist = (conclusions) => conclusions.map(({ id, summary }) => `${id}: ${summary}`).sort();
    expect(reversed.map(({ code }) => code)).not.toEqual(CAUSES.map(({ code }) => code));
    for (const { conclude, whole } of recordings) expect(gist(conclude(reversed))).toEqual(gist(whole));
  });

  const cause = (code, after) => ({ code, after });

  test('puts a cause after all that it yields to, directly or not', () => {
    const ordered = inOrder([cause('last', 'all'), cause('c', ['b']), cause('b', ['a']), cause('a', [])]);
    expect(ordered.map(({ code, yieldsTo }) => `${code}:${[...yieldsTo].sort()}`)).toEqual([
      'a:',
      'b:a',
      'c:a,b',
      'last:a,b,c',
    ]);
  });

  test('refuses a circle and an unknown code', () => {
    expect(() => inOrder([cause('a', ['b']), cause('b', ['a'])])).toThrow('a → b → a');
    expect(() => inOrder([cause('a', ['typo'])])).toThrow('a yields to typo, which is no cause');
  });
});
