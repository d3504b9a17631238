import { expect, test } from 'vitest';
import { parseExplainRequest } from './request.ts';

test.each([
  [{ name: undefined }, 'name'],
  [{ name: 'a..b' }, 'name'],
  [{ name: '10.0.0.1' }, 'name'],
  [{ pod: 'web' }, 'pod'],
  [{ namespace: 'a.b' }, 'namespace'],
  [{ hostNetwork: 'yes' }, 'hostNetwork'],
  [{ dnsPolicy: 'Cluster' }, 'dnsPolicy'],
  [{ dnsPolicy: 'None' }, 'dnsConfig.nameservers'],
  [{ dnsConfig: { nameservers: ['dns.test'] } }, 'dnsConfig.nameservers[0]'],
  [{ dnsConfig: { searches: Array(33).fill('a.test') } }, 'dnsConfig.searches'],
  [{ dnsConfig: { searches: ['a.test', 'a b'] } }, 'dnsConfig.searches[1]'],
  [{ dnsConfig: { options: [{ name: 'ndots', value: '1\nsearch a' }] } }, 'dnsConfig.options[0].value'],
  [{ hostAliases: [{ ip: 'db', hostnames: [] }] }, 'hostAliases[0].ip'],
])('bad request %# names its field', (change, field) => {
  expect(() => parseExplainRequest(JSON.stringify({ name: 'db', ...change }))).toThrow(
    expect.objectContaining({ status: 400, field }),
  );
});
