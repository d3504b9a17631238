import { create } from '@bufbuild/protobuf';
import { type DnsRecord, type TxtAnswer, TxtAnswerSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { clipDetail, type Outcome } from '../outcome.ts';
import { soaFields } from './lookup.ts';

export function soaIn({ dns }: Outcome): DnsRecord | undefined {
  return dns && [...dns.answers, ...dns.authorities].find(({ type }) => type === 'SOA');
}

export function aliasIn({ dns }: Outcome): string | undefined {
  return dns?.answers.find(({ type, name }) => type === 'CNAME' && name === dns.name)?.data;
}

/** Reduces a reply to what may be reported. A tenant chooses the name, so its values must stay on the agent. */
export function txtAnswer(
  address: string,
  outcome: Outcome,
  key: string,
  soa: DnsRecord | undefined = soaIn(outcome),
): TxtAnswer {
  const { reason, detail, dns } = outcome;
  const values = dns?.answers.filter(({ type }) => type === 'TXT') ?? [];
  const [, , serial, , , , minimum] = soa?.data.split(' ').map(Number) ?? [];
  return create(TxtAnswerSchema, {
    address,
    reason,
    detail: clipDetail(detail),
    rcode: dns?.rcode,
    authoritative: dns?.authoritative,
    values: values.length,
    // A value may be split into several strings, and a key holds no space.
    hasKey: key !== '' && values.some(({ data }) => data.replaceAll(' ', '') === key),
    alias: aliasIn(outcome),
    ttl: dns?.answers[0]?.ttl ?? Math.min(soa?.ttl ?? 0, minimum || 0),
    serial: serial || 0,
    ...(soa && soaFields(soa)),
  });
}
