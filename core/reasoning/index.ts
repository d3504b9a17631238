// The ways of judging that causes share.
export * from './by-cut.ts';
export * from './by-link.ts';
export * from './by-loss.ts';
export * from './by-node.ts';
export * from './by-port.ts';
export * from './cause.ts';
export * from './configured-checks.ts';
export * from './controls.ts';
export * from './forward-filter.ts';
export * from './nameservers.ts';
export * from './suffixes.ts';
