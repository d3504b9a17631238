import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { distinctNames, namesFromArguments, namesFromList } from './names.ts';
import { readBounded } from './read-file.ts';
import { resolvConfRemarks } from './resolv-conf.ts';
import { parseServer } from './server.ts';

test.each([
  ['HTTPS://me:pw@Shop.Example.com:8443/a?b=c@d#e', 'shop.example.com', false],
  ['shop.example.com:443', 'shop.example.com', false],
  ['Shop.Example.COM.', 'shop.example.com', true],
  ['http://bücher.example/', 'xn--bcher-kva.example', false],
])('%s is %s', (text, name, absolute) => {
  expect(namesFromArguments([text])).toMatchObject([{ name, absolute }]);
});

const messy = '# hosts\r\n\r\n  A.example  # first\r\n\tb.example\r\na.example\r\n';
test.each([
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${messy}`)],
  ['UTF-16LE', Buffer.from(`\ufeff${messy}`, 'utf16le')],
  ['UTF-16BE with no BOM', Buffer.from(messy, 'utf16le').swap16()],
])('a list in %s gives the clean result', (_, bytes) => {
  expect(distinctNames(namesFromList(bytes, 'list')).map(({ name }) => name)).toEqual(['a.example', 'b.example']);
});

test.each([
  ['a.example b.example', 'separator'],
  ['10.0.0.1:53', 'is an address'],
  ['http://[fd00::1]:80/', 'is an address'],
  ['*.a.example', 'wildcard'],
  ['a..example', 'not a DNS name'],
  ['b\xfccher.example', 'UTF-8'],
])('the line %s is refused with its number and cause', (line, cause) => {
  const read = () => namesFromList(Buffer.from(`ok.example\n\n${line}\n`, 'latin1'), 'list');
  expect(read).toThrow(new RegExp(`^list, line 3: .*${cause}`));
});

test('names and files are bounded', async () => {
  expect(() => distinctNames(namesFromArguments(Array.from({ length: 1001 }, (_, n) => `n${n}`)))).toThrow('limit');
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'list'), 'a'.repeat(1025));
  await expect(readBounded(join(folder, 'list'), 1024)).rejects.toThrow('over the limit of 1 KiB');
});

test('a server is an address, with brackets where IPv6 has a port', () => {
  expect(['fd00::a', '[fd00::a]:5353', '10.0.0.1:54'].map(parseServer)).toEqual([
    { address: 'fd00::a', port: 53 },
    { address: 'fd00::a', port: 5353 },
    { address: '10.0.0.1', port: 54 },
  ]);
  for (const text of ['dns.example', '10.0.0.1:0', '10.0.0.1:65536', ''])
    expect(() => parseServer(text)).toThrow('--server');
});

test.each([
  ['nameserver 10.0.0.1\n  search a.example\n', /Line 2 .* indented.*Go asks/],
  ['nameserver 10.0.0.1\nsearch a.example # old\n', /Line 2 .* read as search domains/],
  ['nameserver 10.0.0.1\r\n', /CRLF.* it asks 127.0.0.1.* musl asks 10.0.0.1/],
  ['\ufeffnameserver 10.0.0.1\n', /Line 1 .* byte order mark.* asks 127.0.0.1/],
  [[1, 2, 3, 4].map((n) => `nameserver 10.0.0.${n}\n`).join(''), /never ask 10.0.0.4/],
  ['# made by hand\nnameserver 10.0.0.1 # ours\nsearch a.example\noptions ndots:5\n', /^$/],
])('remarks on resolv.conf %j', (text, expected) => {
  expect(resolvConfRemarks(text, true).join(' ')).toMatch(expected);
});
