// What the history holds beside findings. Times are in ISO 8601.

/** A failure that was too short to become a finding. */
export interface Blip {
  since: string;
  until: string;
  summary: string;
  /** Of the paths in `paths` that were tried, the share that failed. */
  share: number;
  /** Those that the likely cause blames, or else those at the ends of the paths that failed. */
  nodes: string[];
  paths: { check: string; failed: number; tried: number }[];
  examples: string[];
  cause?: { code: string; summary: string };
}

export interface Change {
  at: string;
  /** `corefile`, `rollout`, `scale`, `node-joined`, `node-left` or `node-rebooted`. */
  kind: string;
  /** `dns`, `proxy`, `plugin` or `node`. */
  part: string;
  name: string;
  summary: string;
  nodes?: string[];
  diff?: string;
  /** Set where whydns was not watching and the object bears no date. It happened between this and `at`. */
  notBefore?: string;
}

/** An occurrence of a finding whose evidence is kept. */
export interface Replayable {
  id: string;
  since: string;
}

/** Each list has the newest first. */
export interface Timeline {
  blips: Blip[];
  changes: Change[];
  replayable: Replayable[];
}
