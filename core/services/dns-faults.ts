import type { Severity } from '../cluster/statement.ts';

/** While such a finding is open, a name that fails says nothing about its owner. */
export function blamesClusterDns({ code, severity }: { code: string; severity: Severity }): boolean {
  return severity !== 'info' && /^(dns|nodelocal-dns|node-dns)-/.test(code);
}
