import { isIpAddress } from '../../core/basics/names.ts';
import { plain } from '../../core/basics/text.ts';
import { lookupName } from '../../core/explain/request.ts';
import { CliError } from '../terminal/exit.ts';

const MAX_TYPED_CHARACTERS = 8192;
/** Errors repeat only the host, since a connection string may hold a password. */
const AROUND_HOST = /^(?:[a-z][a-z0-9+.:-]*:\/\/)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)(?::\d*)?(?:[/?#].*)?$/is;

/** The name that a program would look up for a pasted name, HOST:PORT, URL or connection string. */
export function nameIn(typed: string): string {
  if (typed.length > MAX_TYPED_CHARACTERS) throw new CliError(`The name is over ${MAX_TYPED_CHARACTERS} characters.`);
  const text = typed.trim();
  const host = isIpAddress(text) ? text : AROUND_HOST.exec(text)?.[1]?.replace(/^\[(.*)\]$/, '$1');
  if (host && isIpAddress(host)) throw new CliError(`${host} is an address, which needs no lookup. Give a name.`);
  const name = host && lookupName(host);
  if (name) return name;
  throw new CliError(
    `${host ? JSON.stringify(plain(host, 80)) : 'That'} is not a valid name.`,
    'Give one such as db, db.shop or www.example.com, or a URL.',
  );
}
