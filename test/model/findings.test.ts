import { describe, test } from 'vitest';
import { SEARCH_DOMAIN } from './cluster.ts';
import { agentPauses } from './events.ts';
import * as fault from './faults.ts';
import { around, overlayCut, underlayCut } from './faults.ts';
import { createModel } from './model.ts';
import { exactly, healthyModel, play, sameFindings, watch } from './scenario.ts';

const overlay = (...nodes) => ({ code: 'overlay-broken', nodes });

describe('two unrelated faults give two findings', () => {
  const cut = [overlayCut(around('n3')), overlay('n3')];
  const blocked = [underlayCut(around('n5')), { code: 'node-path-blocked', nodes: ['n5'] }];
  const deaf = [fault.replicaDeaf('n2'), { code: 'dns-replica-down', nodes: ['n2'] }];
  const upstream = [fault.upstreamAnswers('silence'), { code: 'dns-upstream-timeout' }];
  const stalls = [fault.zoneAnswers('silence'), { code: 'search-domain-stalls', names: [SEARCH_DOMAIN] }];
  const wildcard = [fault.wildcard(['203.0.113.7']), { code: 'search-domain-wildcard', names: [SEARCH_DOMAIN] }];
  const noRecord = [fault.nodeRecord('nxdomain', 'n3'), { code: 'node-name-unresolvable', nodes: ['n3'] }];

  test.each([
    ['a cut overlay and a blocked path', cut, blocked],
    ['a cut overlay and a deaf replica', cut, deaf],
    ['a cut overlay and a silent upstream', cut, upstream],
    ['a cut overlay and a missing record, on one node', cut, noRecord],
    ['a blocked path and a wildcard', blocked, wildcard],
    ['a deaf replica and a silent upstream', deaf, upstream],
    ['a deaf replica and a stalling search domain', deaf, stalls],
  ])('%s', async (_, a, b) => {
    await play({ nodes: 6, loss: 0.001, faults: [a[0], b[0]], expect: [a[1], b[1]] });
  });
});

test.each([
  ['a cut around one node', [overlayCut(around('n2'))], overlay('n2')],
  ['a cut around every node', [overlayCut(fault.everywhere)], overlay('n1', 'n2', 'n3')],
  ['a cut behind closed host ports', [overlayCut(around('n2')), fault.hostPortsClosed], overlay('n2')],
  ['a blocked path', [underlayCut(around('n2'))], { code: 'node-path-blocked', nodes: ['n2'] }],
  ['a silent upstream', [fault.upstreamAnswers('silence')], { code: 'dns-upstream-timeout' }],
  ['a stalling search domain', [fault.zoneAnswers('silence')], { code: 'search-domain-stalls' }],
  ['default deny', [fault.defaultDeny], { code: 'probe-blocked' }],
])('%s is found when whydns is installed into it', async (_, faults, wanted) => {
  const model = createModel({ nodes: 3 });
  for (const each of faults) model.stage(each);
  const watching = watch(model, [wanted]);
  await watching.hold('holding', 15, sameFindings(await watching.until('opening', 30, exactly([wanted]))));
});

test('a finding keeps its id and start while its nodes change', async () => {
  const model = await healthyModel({ nodes: 8 });
  const watching = watch(model, [overlay('n3', 'n5')]);
  const healFirst = model.stage(overlayCut(around('n3')));
  const same = sameFindings(await watching.until('first node', 30, exactly([overlay('n3')])));

  model.stage(overlayCut(around('n5')));
  await watching.hold('spreading', 30, same);
  await watching.hold('both nodes', 1, exactly([overlay('n3', 'n5')]));
  healFirst();
  await watching.hold('shrinking', 30, same);
  await watching.hold('second node', 1, exactly([overlay('n5')]));
});

test.each([
  ['a cut', overlayCut(around('n3')), overlay('n3')],
  ['a wildcard', fault.wildcard(['203.0.113.7']), { code: 'search-domain-wildcard' }],
  ['a deaf replica', fault.replicaDeaf('n2'), { code: 'dns-replica-down', nodes: ['n2'] }],
])('%s stays open while the agents that saw it are silent', async (_, staged, wanted) => {
  const model = await healthyModel({ nodes: 3 });
  const watching = watch(model, [wanted]);
  const heal = model.stage(staged);
  const same = sameFindings(await watching.until('opening', 30, exactly([wanted])));

  for (const node of ['n1', 'n2', 'n3']) model.stage(agentPauses(node, 'pod', 60_000));
  await watching.hold('silent, then back', 80, same);
  heal();
  await watching.until('clearing', 60, exactly([]));
});
