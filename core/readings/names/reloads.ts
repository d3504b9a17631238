// What the replicas' metrics leave open about their Corefile.
import type { DnsServer } from '../../kinds/index.ts';
import { reloads } from '../../topology/corefile-routes.ts';
import { syntaxOf } from '../../topology/corefile-syntax.ts';
import { planned, type Scene } from '../base/scene.ts';

/** `unsure` are the replicas at which a reload failed unwatched. The metrics of `unread` could not be read. */
export function reloadGaps(scene: Scene): Record<'unsure' | 'unread', DnsServer[]> {
  const gaps: ReturnType<typeof reloadGaps> = { unsure: [], unread: [] };
  for (const { probe, samples } of planned(scene, 'reload')) {
    const syntax = syntaxOf(scene.inventory, probe.replica);
    if (!syntax || !reloads(syntax)) continue;
    const last = samples.at(-1);
    if (last?.more?.reload === 'unsure') gaps.unsure.push(probe.replica);
    else if (last && !last.more?.reload) gaps.unread.push(probe.replica);
  }
  return gaps;
}
