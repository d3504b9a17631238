// Where resolvers read a resolv.conf otherwise than its author meant.
import { isIP } from 'node:net';
import { distinct } from '../../core/basics/collections.ts';
import { list } from '../../core/basics/words.ts';
import { parseResolvConf, RESOLVERS } from '../../core/resolvers/resolv-conf.ts';

export const MAX_RESOLV_CONF_BYTES = 64 * 1024;
const MAX_LINE_REMARKS = 10;
const NAMESERVERS_USED = 3;
const KEYWORD = /^(nameserver|search|domain|options)$/;

function surpriseIn(line: string): string | undefined {
  const [keyword = '', ...words] = line.trim().split(/[ \t]+/);
  const [value = ''] = words;
  if (/^([#;]|$)/.test(keyword) || keyword === 'sortlist') return undefined;
  if (line.startsWith('\ufeff')) return 'begins with a byte order mark, so every resolver ignores it';
  if (!KEYWORD.test(keyword)) return 'begins with no keyword that glibc, musl or Go knows, so they ignore it';
  if (/^\s/.test(line)) return 'is indented, so glibc and musl ignore it, while Go reads it';
  if (keyword === 'nameserver') return isIP(value) ? undefined : 'gives no plain IP address, so it is ignored';
  if (keyword !== 'domain' && words.some((word) => /[#;]/.test(word))) {
    return `has a comment in mid-line, whose words are read as ${keyword === 'search' ? 'search domains' : 'options'}`;
  }
  return keyword === 'search' && line.includes(',') ? 'has a comma, which is read as part of a domain' : undefined;
}

/** Only where they differ. */
function readings(text: string, withServers: boolean): string | undefined {
  const all = RESOLVERS.map((resolver) => {
    const { nameservers, search, ndots } = parseResolvConf(text, resolver);
    // Go adds ::1 to the default that they share.
    const servers = resolver === 'go' && nameservers.join() === '127.0.0.1,::1' ? ['127.0.0.1'] : nameservers;
    const suffixes = list(search.map((suffix) => suffix.replaceAll('\r', '\\r'))) || 'nothing';
    return `${withServers ? `asks ${list(servers)}, ` : ''}searches ${suffixes}, with ndots ${ndots}`;
  });
  const [glibc, musl, go] = all;
  if (distinct(all).length === 1) return undefined;
  return `Resolvers differ on resolv.conf, and this check follows glibc: it ${glibc}; musl ${musl}; Go ${go}.`;
}

/** `withServers` is false where the file's nameservers are not in use. */
export function resolvConfRemarks(text: string, withServers: boolean): string[] {
  if (text.includes('\0')) return ['resolv.conf is UTF-16 or binary, so no resolver can read it. Save it as ASCII.'];
  const lines = text.split('\n');
  const servers = lines.map((line) => /^nameserver[ \t]+(\S+)/.exec(line)?.[1] ?? '').filter((each) => isIP(each));
  const byLine = lines.flatMap((line, index) => {
    const surprise = surpriseIn(line);
    return surprise ? [`Line ${index + 1} of resolv.conf ${surprise}.`] : [];
  });
  return distinct([
    text.includes('\r')
      ? 'resolv.conf has CR or CRLF line ends. glibc takes the CR as part of the last word, which spoils a nameserver or the last search domain. Save it with LF.'
      : undefined,
    ...byLine.slice(0, MAX_LINE_REMARKS),
    withServers && servers.length === 0 ? 'resolv.conf gives glibc no nameserver, so it asks 127.0.0.1.' : undefined,
    withServers && servers.length > NAMESERVERS_USED
      ? `Resolvers use only the first ${NAMESERVERS_USED} nameservers, and never ask ${list(servers.slice(NAMESERVERS_USED))}.`
      : undefined,
    readings(text, withServers),
  ]);
}

/** The file as if it named only this server, for the modelled cost of a lookup. */
export function withOnlyServer(text: string, address: string): string {
  return `nameserver ${address}\n${text.replace(/^[ \t]*nameserver[ \t].*$/gm, '')}`;
}
