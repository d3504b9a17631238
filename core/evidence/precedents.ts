/** What continuous probing has seen this cluster do. A sweep is told of it, and it outlives a restart. */
export interface Precedents {
  /**
   * `resolved`: pods have resolved an outside name. `unforwarded`: they never have, and the Corefile forwards none,
   * as in an air gap.
   */
  outsideNames?: 'resolved' | 'unforwarded';
  /** Pods have resolved cluster names while cluster DNS had no replica, and it has had none since. */
  nodesAnswer?: boolean;
}
