import { isUnder } from '../../basics/names.ts';
import { RCODE } from '../../probes/answer.ts';
import { denialOf } from '../denial.ts';
import { lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { registryOf } from '../public-ca.ts';

export const domainNotRegistered: Link = {
  code: 'domain-not-registered',
  inspect(chain) {
    const denial = denialOf(chain);
    const { suffix = '', domain } = registryOf(chain.host.name) ?? {};
    if (!domain || denial?.rcode !== RCODE.nxdomain || denial.alias !== '' || denial.soaServer === '') return undefined;
    // Had the domain been delegated, the denial would have come from its own zone.
    if (denial.soaZone !== '' && !isUnder(suffix, denial.soaZone)) return undefined;
    return {
      summary: `${chain.host.name} cannot resolve, because the domain ${domain} does not exist: it is not registered, has expired, or has no name servers.`,
      evidence: [
        ...lookupLines(chain),
        `the denial comes from above ${domain}; that .${suffix} is a real suffix proves nothing`,
      ],
      fix: `Check the spelling, then register or renew ${domain} and set its name servers, or use a host under a domain that you own.`,
    };
  },
};
