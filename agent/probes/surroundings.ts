import { hash } from 'node:crypto';
import { type Arrivals, createArrivals } from '../basics/arrivals.ts';
import type { Dialer } from '../basics/dialer.ts';
import { IDENTITY_BYTES } from '../basics/echo-format.ts';
import type { ReadKernelFile } from '../kernel/files.ts';
import { createLastingSockets, type LastingSockets } from './lasting-sockets.ts';
import { createLoadHistory, type LoadHistory } from './load-history.ts';
import { createReloadHistory, type ReloadHistory } from './reload-history.ts';
import { createRouteMtus, type RouteMtus } from './route-mtus.ts';

/** What an agent's probes share, and what outlives its streams. */
export interface Surroundings {
  identity: string;
  arrivals: Arrivals;
  lastingSockets: LastingSockets;
  readKernelFile: ReadKernelFile;
  reloads: ReloadHistory;
  loads: LoadHistory;
  routeMtus: RouteMtus;
}

export function createSurroundings(options: {
  network: string;
  hostIps: readonly string[];
  dialer: Dialer;
  readKernelFile?: ReadKernelFile;
}): Surroundings {
  const { network, hostIps, dialer, readKernelFile = () => undefined } = options;
  return {
    // Derived, so that an agent that restarts while it is cut off is still known by it.
    identity: hostIps[0] ? hash('sha256', `${network} ${hostIps[0]}`).slice(0, 2 * IDENTITY_BYTES) : '',
    arrivals: createArrivals(),
    lastingSockets: createLastingSockets(dialer),
    readKernelFile,
    reloads: createReloadHistory(),
    loads: createLoadHistory(),
    routeMtus: createRouteMtus(dialer, readKernelFile),
  };
}
