// The only file of this layer that a cause may import.
export * from './base/reading.ts';
export type { Failure, Scene, Size } from './base/scene.ts';
export * from './base/verdict.ts';
export type { Basis } from './disturbances/disturbance.ts';
export { cover, type Pair } from './network/blame.ts';
export * as read from './read.ts';
