// The addresses on the sandbox's loopback. A public CA's rules need public ones, and no packet can leave.
export const NAME_SERVER = '11.0.0.53';
export const PRIVATE_ADDRESS = '10.0.0.1';
export const ZONE = 'example.com';
export const SOLVER_PORT = 8089;

/** Serves the challenge for any host, on ports 80, 443 and 8080. So does the private address. */
export const ELSEWHERE = { name: `elsewhere.${ZONE}`, privateName: 'elsewhere.internal', address: '11.0.0.2' };

export interface Site {
  name: string;
  address: string;
}

/** Each set-up has an address of its own, as some differ in how they listen. */
export function siteOf(index: number): Site {
  return { name: `site${index}.${ZONE}`, address: `11.0.1.${index + 1}` };
}

/** Never dialled: it only selects the rules. */
export const LETS_ENCRYPT = 'https://acme-v02.api.letsencrypt.org/directory';

/** The name servers of the DNS-01 trials, whose domains are all under net. */
export const DNS01_SERVERS = {
  top: '11.0.2.1',
  first: '11.0.2.2',
  second: '11.0.2.3',
  internal: '10.0.2.1',
  pods: '10.0.2.2',
};
