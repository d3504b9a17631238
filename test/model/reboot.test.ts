// A reboot is often the first thing that someone tries.
import { test } from 'vitest';
import { nodeGoesDown } from './events.ts';
import { around, overlayCut, wildcard } from './faults.ts';
import { dnsTcpDropped, forwardingOff, mtuLimit } from './faults-in-depth.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const DOWN_SECONDS = 30;
const atNode = (code) => ({ code, nodes: ['n2'] });

test.each([
  ['a cut overlay', overlayCut(around('n2')), atNode('overlay-broken')],
  ['no forwarding', forwardingOff('n2'), atNode('forwarding-off')],
  ['a small MTU', mtuLimit(1300, around('n2')), atNode('mtu-blackhole')],
  ['DNS blocked over TCP', dnsTcpDropped(around('n2')), atNode('dns-tcp-blocked')],
  ['a wildcard', wildcard(['203.0.113.7']), { code: 'search-domain-wildcard' }],
])('with %s, a node that reboots gives no other finding', async (_, fault, wanted) => {
  const model = await healthyModel({ nodes: 4, aggregator: 'n1' });
  const watching = watch(model, [wanted]);
  const heal = model.stage(fault);
  await watching.until('opening', 60, exactly([wanted]));
  model.stage(nodeGoesDown('n2', DOWN_SECONDS * 1000));
  await watching.hold('down', DOWN_SECONDS);
  heal();
  await watching.until('clearing', 60, exactly([]));
});
