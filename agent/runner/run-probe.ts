import { isIP } from 'node:net';
import { type Probe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Dialer } from '../basics/dialer.ts';
import { probeConnect } from '../probes/connect.ts';
import { startDeadline } from '../probes/deadline.ts';
import { probeDns } from '../probes/dns.ts';
import { probeEcho } from '../probes/echo.ts';
import { probeHealth } from '../probes/health.ts';
import { probeHost } from '../probes/ingress/host.ts';
import { probeTarget } from '../probes/ingress/target.ts';
import { probeInspect } from '../probes/inspect.ts';
import type { Run } from '../probes/outcome.ts';
import {
  clipDetail,
  localError,
  type Outcome,
  type ProbeContext,
  unsupported,
  type WireTimes,
} from '../probes/outcome.ts';
import { probeReach } from '../probes/reach/reach.ts';
import { probeReload } from '../probes/reload.ts';
import type { Surroundings } from '../probes/surroundings.ts';
import { runBurst } from './burst.ts';

/** For a probe that names no timeout: that of the common stub resolvers. */
const DEFAULT_TIMEOUT_MS = 5000;
const MAX_TIMEOUT_MS = 60_000;

function dispatch({ kind, address, port }: Probe, context: ProbeContext): Outcome | Promise<Outcome> {
  if (!kind.case) return unsupported('this kind of probe');
  if (kind.case === 'inspect' && (address === '' || isIP(address))) return probeInspect(kind.value, context);
  if (!isIP(address) || kind.case === 'inspect') return localError(`not an IP address: ${JSON.stringify(address)}`);
  if (port < 1 || port > 65_535) return localError(`not a port: ${port}`);
  switch (kind.case) {
    case 'dns':
      return probeDns(kind.value, context);
    case 'echo':
      return probeEcho(kind.value, context);
    case 'connect':
      return probeConnect(kind.value, context);
    case 'health':
      return probeHealth(kind.value, context);
    case 'reload':
      return probeReload(kind.value, context);
    case 'reach':
      return probeReach(kind.value, context);
    case 'target':
      return probeTarget(kind.value, context);
    case 'host':
      return probeHost(kind.value, context);
  }
}

/** Only a probe that sends one packet is repeated as a burst. */
function isOnePacket({ kind }: Probe): boolean {
  switch (kind.case) {
    case 'dns':
      return true;
    case 'echo':
      return !kind.value.findLimit;
    case 'connect':
    case 'health':
    case 'reload':
    case 'inspect':
    case 'reach':
    case 'target':
    case 'host':
    case undefined:
      return false;
  }
}

async function runOnce(probe: Probe, dialer: Dialer, signal?: AbortSignal, self?: Surroundings): Promise<Run> {
  const startedAtMs = performance.now();
  const deadline = startDeadline(Math.min(probe.timeoutMs || DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS), signal);
  const target = { address: probe.address, port: probe.port };
  const wire: WireTimes = { firstSentAtMs: undefined, lastHeardAtMs: undefined };
  const outcome = await dispatch(probe, { target, dialer, self, expiry: deadline.expiry, wire });
  const endedAtMs = (outcome.reason === Reason.ANSWERED ? wire.lastHeardAtMs : undefined) ?? performance.now();
  const rttUs = Math.round((endedAtMs - (wire.firstSentAtMs ?? startedAtMs)) * 1000);
  deadline.clear();
  const run: Run = { startedAtMs, rttUs, ...outcome };
  if (run.detail) run.detail = clipDetail(run.detail);
  return run;
}

/** Runs one probe, with no need of an uplink. Never rejects. */
export function runProbe(probe: Probe, dialer: Dialer, signal?: AbortSignal, self?: Surroundings): Promise<Run> {
  const once = (): Promise<Run> => runOnce(probe, dialer, signal, self);
  return probe.runs > 1 && isOnePacket(probe) ? runBurst(probe, dialer, once, signal) : once();
}
