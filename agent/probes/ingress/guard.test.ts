import { expect, test } from 'vitest';
import { classify, isListed } from './guard.ts';

const CLASSES = {
  forbidden: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 169.254.169.254 224.0.0.1 255.255.255.255 100.100.100.200 168.63.129.16
    192.0.0.192 :: ::1 fe80::1 ff02::1 fd00:ec2::254 FD00:0EC2:0::0254 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::7f00:1
    ::ffff:0:7f00:1 64:ff9b::a83f:8110 64:ff9b:1::a9fe:a9fe 64:ff9b:1:a9fe:a9:fe00:: 2002:7f00:1::1
    2001:0:808:808::80ff:fffe 2606:4700::1%eth0 2130706433 0177.0.0.1 localhost`,
  private:
    '10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808',
  public: '93.184.216.34 168.63.129.17 2606:4700::1 64:ff9b::808:808',
};

test.each(Object.entries(CLASSES))('knows %s addresses in every spelling', (expected, addresses) => {
  expect(addresses.split(/\s+/).filter((address) => classify(address) !== expected)).toEqual([]);
});

test('lists hold ranges and addresses, and nonsense allows nothing', () => {
  expect(isListed('::ffff:10.1.2.3', ['fd00::/8', '10.1.0.0/16'])).toBe(true);
  expect(isListed('fd00::1', ['FD00:0::1'])).toBe(true);
  expect(isListed('10.2.0.1', ['10.1.0.0/16', '::/0', '', 'all', '10.2.0.1/33'])).toBe(false);
});
