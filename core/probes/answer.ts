export interface DnsRecord {
  name: string;
  type: string;
  ttl: number;
  data: string;
}

export interface DnsAnswer {
  name: string;
  rcode: number;
  authoritative: boolean;
  recursionAvailable: boolean;
  truncated: boolean;
  answers: DnsRecord[];
  authorities: DnsRecord[];
  additionals: DnsRecord[];
}

export const RCODE = { noError: 0, servfail: 2, nxdomain: 3, refused: 5 } as const;

export function recordsOf(answer: DnsAnswer | undefined, type: string): string[] {
  return answer?.answers.filter((record) => record.type === type).map(({ data }) => data) ?? [];
}
