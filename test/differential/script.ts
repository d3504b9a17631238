import type { Outcome, Query, Reply } from '../../core/resolvers/lookup.ts';

/** A rule covers every name or type that it does not narrow. */
export interface Rule {
  name?: string;
  type?: Query['type'];
  outcome: Exclude<Outcome, 'port-unreachable'>;
  delayMs?: number;
  /** UDP gets an empty reply with TC, and only TCP gets the outcome. */
  truncated?: boolean;
}

/** How one server behaves. The first matching rule wins, and the default is NXDOMAIN. */
export type Script = Rule[] | 'closed';

export function ruleFor(rules: Rule[], { name, type }: Query): Rule {
  return rules.find((rule) => (rule.name ?? name) === name && (rule.type ?? type) === type) ?? { outcome: 'nxdomain' };
}

/** The one source of both the model's oracle and the real server's packets. */
export function replyTo(script: Script, query: Query): Reply {
  if (script === 'closed') return { outcome: 'port-unreachable', ms: 0 };
  const { outcome, delayMs = 0 } = ruleFor(script, query);
  // The address shows which server's answer was taken.
  const host = query.server.split('.').at(-1);
  return { outcome, ms: delayMs, addresses: [query.type === 'A' ? `192.0.2.${host}` : `2001:db8::${host}`] };
}
