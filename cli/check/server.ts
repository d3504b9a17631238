import { isIP } from 'node:net';
import type { Endpoint } from '../../agent/basics/dialer.ts';
import { CliError } from '../terminal/exit.ts';

export const DNS_PORT = 53;

/** Never a name: looking it up would lean on the resolver that is in doubt. */
export function parseServer(given: string): Endpoint {
  const text = given.trim();
  if (isIP(text)) return { address: text, port: DNS_PORT };
  const [, bracketed, bare, digits] = /^(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const address = bracketed ?? bare ?? '';
  const port = Number(digits ?? DNS_PORT);
  if (!isIP(address) || port < 1 || port > 65_535) {
    throw new CliError(
      `--server takes an IP address, with or without a port from 1 to 65535, not "${text.slice(0, 80)}".`,
      'For example: 10.96.0.10, 127.0.0.1:5353, fd00::a or [fd00::a]:5353.',
    );
  }
  return { address, port };
}
