import type { PathKind } from '../../paths.ts';

/** The kinds of path, in the order of their columns. */
export const PATH_KINDS: { kind: PathKind; title: string }[] = [
  { kind: 'pod', title: 'Pod network' },
  { kind: 'host', title: 'Host network' },
  { kind: 'dns', title: 'To DNS replicas' },
];
