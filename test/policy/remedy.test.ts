import { expect, test } from 'vitest';
import { judgeFlow } from '../../core/policy/sides.ts';
import { blocksOf, fixOf } from '../../core/policy/words.ts';
import { factsOf, flowsOf } from './cast.ts';
import { CAST, policySets } from './generate.ts';

const ADDRESSES = CAST.map(({ node }, index) => `10.244.${node.at(-1)}.${index + 2}`);
const CASES = policySets(1, 40).flatMap((policies, set) => {
  const facts = factsOf(policies, ADDRESSES);
  const flows = flowsOf(facts).filter((_, index) => (index + set) % 31 === 0);
  return flows.map((flow) => ({ policies, facts, flow, judged: judgeFlow(facts, flow) }));
});

/** Does what the words of the fix say. */
function follow(fix, policies) {
  const rule = JSON.parse(fix.slice(fix.indexOf('{')));
  const [, field, index = 0, name] = /spec\.(\w+)(?:\[(\d+)\])? of (?:one of |\w+ )??(?:[a-z]+\/)?(p\d+|default)/.exec(
    fix,
  );
  return policies.map((policy) =>
    policy.metadata.name === name
      ? { ...policy, spec: { ...policy.spec, [field]: (policy.spec[field] ?? []).toSpliced(Number(index), 0, rule) } }
      : policy,
  );
}

test('the rule in the fix allows the flow, for every kind of policy', () => {
  const mended = new Set();
  for (const { policies, flow, judged } of CASES) {
    for (const block of blocksOf([judged], false)) {
      const { direction, denial } = block;
      const after = judgeFlow(factsOf(follow(fixOf(block), policies), ADDRESSES), flow)[direction];
      // Another policy of the same priority may still deny it.
      const priorities = policies.flatMap(({ spec }) => spec.priority ?? []);
      const isTied = denial.by === 'rule' && new Set(priorities).size < priorities.length;
      if (!isTied || after.allowed !== undefined) expect(after.allowed, fixOf(block)).toBe(true);
      mended.add(`${denial.match?.policy.kind ?? 'NetworkPolicy'} ${direction}`);
    }
  }
  expect(mended.size).toBe(8);
});

test('hiding what was read never changes a verdict into its opposite', () => {
  const hide = (party) => ({
    ...party,
    labels: { known: {}, complete: false },
    namespaceLabels: { known: {}, complete: false },
    containerPorts: undefined,
  });
  for (const { facts, flow, judged } of CASES) {
    const partial = [
      judgeFlow({ ...facts, admin: 'forbidden' }, flow),
      judgeFlow({ ...facts, namespaces: facts.namespaces.slice(1) }, flow),
      judgeFlow(facts, { ...flow, from: hide(flow.from) }),
      judgeFlow(facts, { ...flow, to: { ...hide(flow.to), nodeLabels: undefined } }),
    ];
    for (const { allowed } of partial) expect([undefined, judged.allowed]).toContain(allowed);
  }
});
