/** How the namespaces of `whydns preflight` begin. A number follows. */
export const PREFLIGHT_PREFIX = 'whydns-preflight-';
