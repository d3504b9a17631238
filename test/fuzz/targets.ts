import { agentMessageTargets } from './agent-messages.ts';
import { configTargets } from './config.ts';
import { dnsTargets } from './dns.ts';
import { echoTargets } from './echo.ts';
import { fileTargets } from './files.ts';
import { ingressTargets } from './ingress.ts';
import { kernelTargets } from './kernel.ts';
import { savedTargets } from './saved.ts';
import type { Target } from './target.ts';

export const TARGETS: Target[] = [
  ...dnsTargets,
  ...echoTargets,
  ...fileTargets,
  ...kernelTargets,
  ...configTargets,
  ...ingressTargets,
  ...agentMessageTargets,
  ...savedTargets,
];
