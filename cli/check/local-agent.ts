// This process as the one agent. Probes and results pass through the same messages as on the wire.
import { create } from '@bufbuild/protobuf';
import type { Dialer } from '../../agent/basics/dialer.ts';
import { runProbe } from '../../agent/runner/run-probe.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { timeoutOf } from '../../core/kinds/traits.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import type { AgentProbe } from '../../core/probes/probe.ts';
import { decodeResult, encodeProbe } from '../../core/wire/wire.ts';
import { ResultSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';

/** Undefined where nothing was learnt about the network. */
export type RunProbe = (probe: AgentProbe) => Promise<Outcome | undefined>;

export interface LocalAgent {
  run: RunProbe;
  /** Why the latest probe that taught nothing did not. */
  lastError?: string;
}

export function createLocalAgent(dialer: Dialer, settings: Settings, signal: AbortSignal): LocalAgent {
  const agent: LocalAgent = {
    async run(probe) {
      if (signal.aborted) return undefined;
      const at = Date.now();
      const message = encodeProbe(probe, { id: 0, timeoutMs: timeoutOf(probe, settings) });
      const { startedAtMs, ...run } = await runProbe(message, dialer, signal);
      const outcome = decodeResult(create(ResultSchema, run), at);
      if (!outcome && !signal.aborted) agent.lastError = run.detail;
      return outcome;
    },
  };
  return agent;
}
