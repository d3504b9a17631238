import { create } from '@bufbuild/protobuf';
import { type CaaLookup, CaaLookupSchema, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { localError, type Outcome } from '../outcome.ts';
import { type Authority, foreignAlias } from './authority.ts';
import type { HostContext } from './context.ts';
import { ask, conclusive, recordsOf } from './lookup.ts';
import { walk } from './walk.ts';

const MAX_RECORDS = 64;
const MAX_RECORD_LENGTH = 512;

export interface CaaSources {
  startZones: readonly string[];
  authority: Authority | undefined;
  mayAskCache: Promise<boolean>;
}

function toCaaLookup(name: string, fromAuthority: boolean, outcome: Outcome): CaaLookup {
  const dns = conclusive(outcome);
  const records = (dns ? recordsOf(dns, 'CAA') : []).map(({ data }) => data.slice(0, MAX_RECORD_LENGTH));
  const { reason } = outcome;
  const rcode = outcome.dns?.rcode;
  return create(CaaLookupSchema, { name, fromAuthority, reason, rcode, records: records.sort().slice(0, MAX_RECORDS) });
}

export async function lookUpCaa(context: HostContext, name: string, sources: CaaSources): Promise<CaaLookup> {
  const hostWalk = sources.authority?.end;
  let failure: Outcome = hostWalk && hostWalk.reason !== Reason.ANSWERED ? hostWalk : localError('not asked');
  let target = name;
  // Where the host's walk failed, this one would wait as long again, or take a middlebox's refusal for the zone's.
  if (hostWalk?.reason === Reason.ANSWERED) {
    const end = await walk(context, { name, type: 'CAA' }, sources.startZones);
    const replied = { reason: Reason.ANSWERED, dns: end.dns };
    // A server that fails on CAA alone stops issuance, so its rcode is the finding.
    if (end.dns && !conclusive(replied)) return toCaaLookup(name, true, replied);
    if (end.reason === Reason.ANSWERED && end.dns) {
      const alias = foreignAlias(end.dns, end.zone);
      if (alias === undefined) return toCaaLookup(name, true, end);
      target = alias;
    } else failure = end;
  }
  if (!(await sources.mayAskCache)) return toCaaLookup(name, false, failure);
  return toCaaLookup(name, false, await ask(context, context.cache, { name: target, type: 'CAA' }));
}
