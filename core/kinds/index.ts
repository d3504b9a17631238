// What diagnosis needs to make probes and to talk about them.
export * from '../probes/answer.ts';
export * from '../probes/burst.ts';
export * from '../probes/fault.ts';
export * from '../probes/probe.ts';
export * from '../probes/words.ts';
export { connectProbe, portProbe } from './connect.ts';
export { dnsProbe } from './dns.ts';
export { echoProbe } from './echo.ts';
export { proxyHealthProbe } from './health.ts';
export { heartbeatProbe } from './heartbeat.ts';
export { inspectProbe } from './inspect.ts';
export { kubeletDialProbe } from './kubelet-dial.ts';
export { podDialProbe } from './pod-dial.ts';
export { reachProbe } from './reach.ts';
export { targetFlaw } from './target.ts';
export * from './traits.ts';
