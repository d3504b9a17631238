import type { Probe } from '../probes/probe.ts';
import { connect } from './connect.ts';
import { dns } from './dns.ts';
import { echo } from './echo.ts';
import { foreign } from './foreign.ts';
import { health } from './health.ts';
import { heartbeat } from './heartbeat.ts';
import { host } from './host.ts';
import { inspect } from './inspect.ts';
import type { Area, Kind, ShelfOf, Traits } from './kind.ts';
import { kubeletDial } from './kubelet-dial.ts';
import { podDial } from './pod-dial.ts';
import { reach } from './reach.ts';
import { reload } from './reload.ts';
import { report } from './report.ts';
import { target } from './target.ts';

/** Of the kinds that the aggregator paces, an earlier row has first call on a budget that they share. */
export const KINDS: { [P in Probe as P['kind']]: Kind<P> } = {
  echo,
  connect,
  health,
  reload,
  inspect,
  dns,
  report,
  'pod-dial': podDial,
  'kubelet-dial': kubeletDial,
  heartbeat,
  host,
  target,
  reach,
};

/** Pass the row's functions only probes of this kind: the compiler cannot tie the two together. */
export function kindOf({ kind }: Pick<Probe, 'kind'>): Traits<Probe> {
  return (KINDS[kind] as Traits<Probe> | undefined) ?? foreign;
}

export interface ShelfInfo {
  shelf: ShelfOf<Probe>;
  area: Area | undefined;
  pacedBy: Traits<Probe>['pacedBy'];
}

/** Every shelf of the series' index, in the order of the table. */
export const SHELVES: readonly ShelfInfo[] = Object.values(KINDS).flatMap(({ areas, pacedBy }) =>
  Object.entries(areas).map(([shelf, area]) => ({ shelf: shelf as ShelfOf<Probe>, area, pacedBy })),
);
