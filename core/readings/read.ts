// Everything that a cause may ask. Nothing exported from these files returns a sample or a series.
export * from './base/failures.ts';
export * from './base/loss.ts';
export * from './base/path.ts';
export { msSince } from './base/scene.ts';
export * from './disturbances/agent-start.ts';
export { isApiUnsettled } from './disturbances/api-return.ts';
export { isNewNode } from './disturbances/changes.ts';
export * from './names/ingress.ts';
export * from './names/latency.ts';
export * from './names/lookup-cost.ts';
export * from './names/node-names.ts';
export * from './names/replies.ts';
export * from './network/cut.ts';
export * from './network/kernel.ts';
export * from './network/lossy-paths.ts';
export * from './network/peers.ts';
export * from './network/proxy.ts';
export * from './network/travel.ts';
