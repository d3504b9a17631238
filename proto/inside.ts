// What the command and the agent's image agree on for a run inside a tenant's pod, beside the schema.

/** The image's only argument. An older image ignores it, and then stops for want of its settings. */
export const INSIDE_ARGUMENT = 'inside';
export const INSIDE_VARIABLE = 'WHYDNS_INSIDE';
export const INSIDE_QUERY_TIMEOUT_MS = 2500;
export const MAX_INSIDE_PROBES = 64;
/** The container ends by then, whatever happens. */
export const INSIDE_LIFETIME_MS = 20_000;
