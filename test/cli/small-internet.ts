// A small internet on loopback, for the tests of the command.
import { expect } from 'vitest';
import { createDialer } from '../../agent/basics/dialer.ts';
import { record, soa, stageInternet } from '../../agent/testing/internet.ts';
import { check } from '../../cli/check/check.ts';
import { namesFromArguments } from '../../cli/check/names.ts';
import { leadOf } from '../../cli/check/text.ts';
import { EXIT } from '../../cli/terminal/exit.ts';

export const [RESOLVER, REGISTRY, AUTHORITY, WEB] = ['10.96.0.10', '198.51.100.1', '198.51.100.2', '93.184.216.34'];
export const PLAIN = `nameserver ${RESOLVER}\n`;
export const POD = `${PLAIN}search shop.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5\n`;
export const CORP = `${PLAIN}search corp.internal\noptions ndots:5\n`;
export const SERVICES = ['web.shop.svc.cluster.local', 'api.com.svc.cluster.local'];

export type Answer = Parameters<ReturnType<typeof stageInternet>['dns']>[1];
type Reply = ReturnType<Answer>;

export const address = (name: string, type: string, data = WEB): Reply => ({
  aa: true,
  answers: type === 'A' ? [record(name, 'A', data)] : [],
});
export const denial = (zone: string): Reply => ({ aa: true, rcode: 3, authorities: [soa(zone)] });
const inShop = (name: string) => /(^|\.)shop\.com$/.test(name);

export const shopZone: Answer = (name, type) => {
  if (type === 'SOA' && name === 'shop.com') return { aa: true, answers: [soa(name)] };
  return /^(www\d*\.)?shop\.com$/.test(name) ? address(name, type) : denial('shop.com');
};
export const recurse: Answer = (name, type) => {
  if (name === 'com')
    return { answers: [record(name, 'NS', 'ns.com')], additionals: [record('ns.com', 'A', REGISTRY)] };
  if (SERVICES.includes(name)) return address(name, type, '10.96.0.20');
  return inShop(name) ? shopZone(name, type) : denial(name.endsWith('.com') ? 'com' : '');
};
export const except =
  (pattern: RegExp, answer: Answer): Answer =>
  (name, type) =>
    (pattern.test(name) ? answer : recurse)(name, type);
export const silence: Answer = () => undefined;

export async function stage(resolver: Answer = recurse, zone: Answer = shopZone) {
  const internet = stageInternet();
  const asked = await internet.dns(RESOLVER, resolver);
  await internet.dns(AUTHORITY, zone);
  await internet.dns(REGISTRY, (name) =>
    inShop(name)
      ? { authorities: [record('shop.com', 'NS', 'ns.shop.com')], additionals: [record('ns.shop.com', 'A', AUTHORITY)] }
      : denial('com'),
  );
  const dialer = createDialer({
    local: (local) => local,
    remote({ address, port }) {
      internet.dialled.push(`${address}:${port}`);
      return internet.routes[`${address}:${port}`];
    },
  });
  async function run(names: string[], resolvConf = PLAIN, more = {}) {
    const request = { names: namesFromArguments(names), acme: false, resolvConf, dialer, timeoutMs: 100, ...more };
    const report = await check({ ...request, families: ['A'] });
    const said = JSON.stringify([report.findings, report.notChecked.filter(({ check }) => check !== 'DNS-01')]);
    // Only the later links, and the notes on them, speak of a cluster.
    if (!('web' in more))
      expect(
        said.match(
          /.{0,80}(\bpods\b|kubectl|kubelet|Corefile|replica|(?<!user )agent|Service|cluster\b(?![."])).{0,80}/i,
        )?.[0],
      ).toBeUndefined();
    expect(report.findings.flatMap(({ nodes }) => nodes)).toEqual([]);
    const codes = report.findings.filter(({ severity }) => severity !== 'info').map(({ code }) => code);
    const { verdict, lines } = leadOf(report, (text) => text);
    return { ...report, codes, exit: EXIT[verdict], text: lines.join('\n') };
  }
  return { ...internet, asked, run };
}
