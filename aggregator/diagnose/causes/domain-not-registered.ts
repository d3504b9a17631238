import { RCODE } from '../../evidence/series.ts';
import { denialOf } from '../../hosts/denial.ts';
import { lookupLines } from '../../hosts/describe.ts';
import type { Link } from '../../hosts/link.ts';
import { registryOf } from '../../hosts/public-ca.ts';
import { isUnder } from '../../names.ts';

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
