import { distinct } from '../basics/collections.ts';
import { awaited, isGood, isUnknown, pending, present, read } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';

const HOST_PAIRS_MEASURED = 2;

export const packetLoss: Cause = {
  code: 'packet-loss',
  after: ['conntrack-full', 'forwarding-off'],
  holdRounds: 2,
  perFamily: true,
  diagnose(scene) {
    const paths = read.lossyPaths(scene);
    const { hit, spared, nodes, tied, note, explained } = paths;
    const unmeasured = pending(paths.unmeasured);
    if (isGood(paths)) return unmeasured;
    if (isUnknown(paths)) return [...unmeasured, ...awaited(explained)];

    const where = describeNodes(scene, nodes);
    const hosts = hit
      .slice(0, HOST_PAIRS_MEASURED)
      .map(({ probe }) => read.loss(scene, read.hostProbes(scene, probe).echo));
    const hostsKnown = hosts.every((each) => isGood(each) || read.isLossy(each));
    const found = present(explained, {
      severity: 'warning',
      nodes,
      tied,
      summary: `About ${read.percent(read.lossOver(hit))} of round trips between pods on ${where} and other nodes are lost, so lookups and connections stall at random.`,
      evidence: distinct([
        `small UDP packets, pod to pod, to and from ${where}: ${paths.line()}`,
        spared.length > 0 ? `other paths: ${read.lossOver(spared).line()}` : 'every path that was tried loses packets',
        hostsKnown ? `host to host, same pairs: ${read.lossOver(hosts).line()}` : undefined,
        note,
      ]),
      fix: hosts.every(isGood)
        ? `The hosts lose nothing, so look at the overlay on ${where}: drops on its device (ip -s link), and rate limits on its port.`
        : `Look for errors and drops on the interfaces of ${where} (ip -s link, ethtool -S), a saturated link or CPU, and the provider's packet limits.`,
    });
    return [...unmeasured, ...found];
  },
};
