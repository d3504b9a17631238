// Which proxy kubectl would use to reach the API server. The rules are those of client-go and Go's httpproxy.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { CliError } from '../terminal/exit.ts';

export interface ChosenProxy {
  url: URL;
  /** The variable or the key that names it. */
  source: string;
}

export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** The name in capitals wins, unless it is empty. */
function nameInUse(name: string, env: NodeJS.ProcessEnv): string {
  return env[name] ? name : name.toLowerCase();
}

function isWithin(host: string, range: string): boolean {
  if (!isIP(host) || !isIP(range.split('/')[0] ?? '') || !ipaddr.isValidCIDR(range)) return false;
  const [address, [network, bits]] = [ipaddr.process(host), ipaddr.parseCIDR(range)];
  return address.kind() === network.kind() && address.match(network, bits);
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*' || isWithin(host, entry)) return true;
  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+)):(\d*)$/.exec(entry) ?? [];
  const name = bracketed ?? plain ?? entry;
  if (onlyPort && onlyPort !== port) return false;
  if (isIP(host)) return isIP(name) > 0 && ipaddr.process(name).toString() === ipaddr.process(host).toString();
  const domain = domainToASCII(name.replace(/^\*?\./, ''));
  // A leading dot leaves out the domain itself.
  return domain !== '' && (host.endsWith(`.${domain}`) || (host === domain && !/^\*?\./.test(name)));
}

function isExempt(server: URL, env: NodeJS.ProcessEnv): boolean {
  const host = bareHost(server);
  if (host === 'localhost' || isWithin(host, '127.0.0.0/8') || isWithin(host, '::1/128')) return true;
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  return (env[nameInUse('NO_PROXY', env)] ?? '').split(',').some((entry) => covers(entry.trim(), host, port));
}

function parseProxy(typed: string, source: string): ChosenProxy {
  const text = typed.includes('://') ? typed.trim() : `http://${typed.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The value is not quoted, because it may hold a password.
  if (!url?.hostname || !/^(https?|socks(4a?|5h?)?):$/.test(url.protocol)) {
    throw new CliError(
      `Cannot use ${source}: it is no http, https or socks5 URL.`,
      'Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with signs in the password percent-encoded.',
    );
  }
  return { url, source };
}

/** The kubeconfig's `proxyUrl` knows no exemption, not even for loopback. */
export function chooseProxy(
  server: URL,
  proxyUrl: string | undefined,
  env: NodeJS.ProcessEnv,
): ChosenProxy | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "the kubeconfig's proxy-url");
  const name = nameInUse(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', env);
  const value = env[name]?.trim();
  return value && !isExempt(server, env) ? parseProxy(value, name) : undefined;
}
