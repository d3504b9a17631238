// For a Corefile that does not load. The running replicas keep the old one, so no lookup shows it.

import { distinct } from '../basics/collections.ts';
import { command } from '../basics/shell.ts';
import { list } from '../basics/words.ts';
import { server } from '../kinds/index.ts';
import { isBad, pending, present, read, remark, type Scene, type Verdict } from '../readings/index.ts';
import { exitsOnStart, loadFlaw, misspeltPlugin, unclosedBlock } from '../topology/corefile-flaws.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';

const CHECK = 'whether the Corefile loads';

function notesOn(scene: Scene): Verdict[] {
  const { unsure, unread } = read.reloadGaps(scene);
  const note = (replicas: typeof unsure, reason: string): Verdict[] =>
    replicas[0] ? remark({ check: CHECK, reason, nodes: distinct(replicas.map(({ node }) => node)).sort() }) : [];
  return [
    ...note(
      unsure,
      'A reload failed while whydns was not watching. The log of the DNS pod shows whether a later one succeeded.',
    ),
    ...note(unread, "The DNS pod's metrics port gave no count of failed reloads."),
  ];
}

export function judgeLoading(scene: Scene): Verdict[] {
  const { inventory, topology } = scene;
  const failures = read.failuresOf(scene, 'reload');
  const rejecting = failures.filter(isBad).map(({ probe }) => probe.replica);
  const corefiles = distinct(topology.dns.replicas.map((replica) => syntaxOf(inventory, replica)));
  const [flaw] = distinct(corefiles.map(loadFlaw));
  // A plugin that we do not know may be part of this build, so it counts only where some pod has rejected a Corefile.
  const sharesCorefile = (pod: string): boolean => corefiles.some((each) => each === syntaxOf(inventory, { pod }));
  const exiting = inventory.dnsPods.filter((pod) => exitsOnStart(pod) && sharesCorefile(pod.name));
  const unsure = corefiles.some(misspeltPlugin) ? read.reloadGaps(scene).unsure : [];
  const isRejected = rejecting.length > 0 || (flaw && exiting.length + unsure.length > 0);
  if (!isRejected && !corefiles.some(unclosedBlock)) return [...pending(failures), ...notesOn(scene)];

  const { namespace } = topology.dns.service ?? {};
  const pod = exiting[0]?.name ?? [...rejecting, ...unsure, ...topology.dns.replicas][0]?.pod;
  return present(failures, {
    severity: 'warning',
    // It is a fault of its own, and no further episode of an earlier Corefile that broke lookups.
    subject: 'reload',
    summary: `Cluster DNS's Corefile does not load${flaw ? `: ${flaw}` : ''}. The running replicas keep the old one, and any that restarts will not come back.`,
    evidence: distinct([
      rejecting[0] && `the latest reload failed at ${list(rejecting.map(server))}`,
      unsure[0] && `a reload has failed at ${list(unsure.map(server))}`,
      exiting[0] && `pod ${exiting[0].name} does not start: ${exiting[0].lastExit}`,
      flaw && `in the Corefile, ${flaw}`,
    ]),
    fix: `Do not restart the DNS pods. Correct the Corefile in its ConfigMap, or undo the last edit. Read the error with: ${command`kubectl -n ${namespace} logs ${pod}`}`,
  });
}
