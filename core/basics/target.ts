// What to look up or connect to, as people paste it. Every command, route and form reads its target here.
import ipaddr from 'ipaddr.js';
import { isIpAddress, normalizeName } from './names.ts';
import { plain } from './text.ts';

/** Room for a long URL. */
export const MAX_TARGET_CHARACTERS = 8192;

export interface Target {
  /** A name in lower-case ASCII with no final dot, or an address as the inventory spells it. */
  host: string;
  isAddress: boolean;
  /** The name had a final dot, so no search domain applies. */
  absolute: boolean;
  /** As typed, or else the usual one of the scheme. */
  port?: number;
  /** In lower case, such as `https`. Of `jdbc:postgresql` it is the last part. */
  scheme?: string;
  /** With its query. Only an HTTP or WebSocket URL has one. */
  path?: string;
}

export interface BadTarget {
  /** The host in quotes, or "The target" where that part could be a password. */
  subject: string;
  /** Goes after the subject, as in "is not a valid name". */
  flaw: string;
}

export const NO_NAME = 'is not a valid name';

const WEB_PORTS = new Map(Object.entries({ http: 80, https: 443, ws: 80, wss: 443 }));
const USUAL_PORTS = new Map([
  ...WEB_PORTS,
  ...Object.entries({ postgres: 5432, postgresql: 5432, mysql: 3306, mariadb: 3306, sqlserver: 1433, mongodb: 27017 }),
  ...Object.entries({ redis: 6379, rediss: 6379, amqp: 5672, amqps: 5671, nats: 4222, mqtt: 1883, mqtts: 8883 }),
  ...Object.entries({ ldap: 389, ldaps: 636, smtp: 25, ssh: 22, ftp: 21 }),
]);

/** The third slash is gRPC's, as in dns:///orders:8080. */
const SCHEME = /^([a-z][a-z0-9+.:-]*):\/\/\/?/i;
const HOST_KEY = /(?:^|[\s;])(?:host|server|data source)\s*=\s*'?(?:tcp:)?([^\s;']*)/i;
const PORT_KEY = /(?:^|[\s;])port\s*=\s*'?([^\s;']*)/i;
const FINAL_DOT = /[.。．｡]$/;

interface Parts {
  scheme?: string;
  hostAndPort: string;
  rest: string;
}

/** As libpq and ADO.NET write them: `host=db port=5432`, or `Server=db,1433;Database=shop`. */
function splitKeywords(text: string): Parts {
  const host = HOST_KEY.exec(text)?.[1]?.replace(/,(\d+)$/, ':$1') ?? '';
  const port = PORT_KEY.exec(text)?.[1];
  return { hostAndPort: port ? `${host.includes(':') ? `[${host}]` : host}:${port}` : host, rest: '' };
}

function splitUrl(text: string): Parts {
  const [prefix = '', schemes] = SCHEME.exec(text) ?? [];
  const scheme = schemes?.toLowerCase().split(':').at(-1);
  const afterScheme = text.slice(prefix.length);
  // SQL Server's driver puts its properties, the password among them, after a semicolon.
  const [authority = ''] = afterScheme.split(scheme === 'sqlserver' ? ';' : /[/?#]/, 1);
  // Go's MySQL driver writes tcp(HOST:PORT).
  const hostAndPort = authority.slice(authority.lastIndexOf('@') + 1).replace(/^tcp\((.*)\)$/, '$1');
  return { scheme, hostAndPort, rest: afterScheme.slice(authority.length) };
}

function splitPort(hostAndPort: string): { host: string; port?: string } {
  if (isIpAddress(hostAndPort)) return { host: hostAndPort };
  const [, bracketed, bare, port] = /^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$/s.exec(hostAndPort) ?? [];
  return { host: bracketed ?? bare ?? '', port: port || undefined };
}

function flawOfHost(host: string): string | undefined {
  if (isIpAddress(host)) return host.includes('%') ? 'has a zone, which means nothing on another machine' : undefined;
  if (host.startsWith('*.')) return 'is a wildcard; give a name that it covers';
  if (/^\d+(\.\d+){3}$/.test(host)) return 'is not a valid address';
  return normalizeName(host) === undefined ? NO_NAME : undefined;
}

function pathOf(rest: string): string {
  const { pathname, search } = new URL(`http://host${rest}`);
  return pathname + search;
}

/** Reads a name, an address, either with a port, a URL or a connection string. */
export function readTarget(typed: string): Target | BadTarget {
  if (typed.length > MAX_TARGET_CHARACTERS)
    return { subject: 'The target', flaw: `is over ${MAX_TARGET_CHARACTERS} characters long` };
  const text = typed.trim().replace(/^(["'`])(.*)\1$/s, '$2');
  const { scheme, hostAndPort, rest } = /^[a-z][a-z ]*=/i.test(text) ? splitKeywords(text) : splitUrl(text);
  const { host, port } = splitPort(hostAndPort);

  // A password with a slash in it ends the authority early, and then what looks like the host is a part of it.
  const mayBeSecret = host === '' || host.includes('=') || rest.includes('@');
  const subject = mayBeSecret ? 'The target' : JSON.stringify(plain(host, 80));
  if (hostAndPort.includes(',')) return { subject: 'The target', flaw: 'names several hosts; give one' };
  const flaw = flawOfHost(host);
  if (flaw) return { subject, flaw };
  if (port !== undefined && !(/^\d{1,5}$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535))
    return { subject, flaw: 'has a port that is not a number from 1 to 65535' };

  const isAddress = isIpAddress(host);
  return {
    host: isAddress ? ipaddr.process(host).toString() : (normalizeName(host) as string),
    isAddress,
    absolute: FINAL_DOT.test(host),
    port: port === undefined ? USUAL_PORTS.get(scheme ?? '') : Number(port),
    scheme,
    path: WEB_PORTS.has(scheme ?? '') ? pathOf(rest) : undefined,
  };
}

export function isBadTarget(read: Target | BadTarget): read is BadTarget {
  return 'flaw' in read;
}

/** The name that a program hands to its resolver. The final dot stays, since it turns the search list off. */
export function lookupNameOf({ host, absolute }: Target): string {
  return absolute ? `${host}.` : host;
}
