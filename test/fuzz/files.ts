// The resolvers' walks over any resolv.conf have their property in resolvers/lookup.test.ts.
import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import fc from 'fast-check';
import { namesFromList } from '../../cli/check/names.ts';
import { resolvConfRemarks } from '../../cli/check/resolv-conf.ts';
import { CliError } from '../../cli/terminal/exit.ts';
import { isDnsName } from '../../core/basics/names.ts';
import { lookUpHostsFile } from '../../core/resolvers/hosts-file.ts';
import { parseResolvConf, RESOLVERS } from '../../core/resolvers/resolv-conf.ts';
import { parseCorefile } from '../../core/topology/corefile.ts';
import { damagedBytes, damagedText, oddText } from './damage.ts';
import type { Target } from './target.ts';

export const RESOLV_CONF = `search whydns.svc.cluster.local svc.cluster.local cluster.local corp.test
nameserver 10.96.0.10
nameserver fd00::a
options ndots:5 timeout:2 attempts:3
`;
export const HOSTS_FILE = '127.0.0.1 localhost\n10.0.0.1 n1 n1.corp.test # n2\nfd00::1 n1\n';
const COREFILE = `.:53 {
kubernetes cluster.local in-addr.arpa {
ttl 30
}
forward . 192.0.2.53 192.0.2.54 {
policy sequential
}
}
corp.test:53 {
forward . 10.0.0.53
}
`;
const NAME_LIST = 'a.test\nshop.example.com\n';

/** The same lines, as editors and people leave them. */
function retyped(text: string): fc.Arbitrary<string> {
  const lines = text.trimEnd().split('\n');
  const dress = fc.tuple(fc.constantFrom('', '  ', '\t', '\n', '# a { note\n'), fc.constantFrom('', ' ', ' # why }'));
  return fc
    .tuple(
      fc.constantFrom('', '\uFEFF'),
      fc.array(dress, { minLength: lines.length, maxLength: lines.length }),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([mark, dresses, end]) => mark + lines.map((line, at) => dresses[at].join(line)).join(end));
}

export const fileTargets: Target[] = [
  {
    name: 'any resolv.conf gives one to three addresses and numbers in range',
    runs: 100,
    property: fc.property(damagedText(RESOLV_CONF), (text) => {
      for (const resolver of RESOLVERS) {
        const { nameservers, ndots, timeoutMs, attempts } = parseResolvConf(text, resolver);
        assert(nameservers.length >= 1 && nameservers.length <= 3 && nameservers.every(isIP));
        assert([ndots, timeoutMs, attempts].every((number) => Number.isSafeInteger(number) && number >= 0));
        assert(ndots <= 15);
      }
      assert(resolvConfRemarks(text, true).every((remark) => remark.endsWith('.')));
    }),
  },
  {
    name: 'any hosts file gives only addresses that stand before the name',
    runs: 100,
    property: fc.property(damagedText(HOSTS_FILE), (text) => {
      const lines = text.split('\n').map((line) => line.trim());
      for (const address of lookUpHostsFile(text, 'n1'))
        assert(isIP(address) && lines.some((line) => line.startsWith(address) && /^[^#]*\sn1/i.test(line)));
    }),
  },
  {
    name: 'a Corefile reads the same however it is saved',
    runs: 40,
    property: fc.property(retyped(COREFILE), (text) => {
      assert.deepEqual(parseCorefile(text), {
        forwardTo: ['192.0.2.53', '192.0.2.54'],
        sequential: true,
        otherZones: ['corp.test'],
        clusterDomains: ['cluster.local'],
      });
    }),
  },
  {
    name: 'any Corefile gives single words, and none from a comment',
    runs: 100,
    property: fc.property(damagedText(COREFILE, fc.oneof(oddText, fc.constant(' # remark\n'))), (text) => {
      const { forwardTo, otherZones, clusterDomains } = parseCorefile(text);
      for (const word of [...forwardTo, ...otherZones, ...clusterDomains]) assert.doesNotMatch(word, /[\s#]/);
    }),
  },
  {
    name: 'a list of names reads the same however it is saved',
    runs: 40,
    property: fc.property(retyped(NAME_LIST), fc.boolean(), fc.constantFrom('utf8', 'utf16le'), (text, loud, code) => {
      const typed = loud ? text.toUpperCase().replace(/TEST|COM/g, '$&.') : text;
      assert.deepEqual(namesFromList(Buffer.from(typed, code), 'list'), [
        { name: 'a.test', absolute: loud, httpsPort: undefined },
        { name: 'shop.example.com', absolute: loud, httpsPort: undefined },
      ]);
    }),
  },
  {
    name: 'any list gives DNS names, or a message that names its line',
    runs: 100,
    property: fc.property(damagedBytes(damagedText(NAME_LIST).map((text) => Buffer.from(`${text}\n`))), (bytes) => {
      try {
        assert(namesFromList(bytes, 'list').every(({ name }) => isDnsName(name)));
      } catch (error) {
        if (!(error instanceof CliError)) throw error;
        assert.match(error.message, /^(list, line \d+: |There is no name)/);
      }
    }),
  },
];
