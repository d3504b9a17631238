import { expect, test } from 'vitest';
import { lookUpHostsFile } from './hosts-file.ts';

const HOSTS = `# managed by the kubelet
10.0.0.1\tnode1 Node1.Example.com # node2
  fd00::1 node1\r
10.0.0.1 node1
#10.0.0.3 node3
not-an-address node4
`;

test('gives each address of a name or alias once, whatever the case', () => {
  expect(lookUpHostsFile(HOSTS, 'NODE1')).toEqual(['10.0.0.1', 'fd00::1']);
  expect(lookUpHostsFile(HOSTS, 'node1.example.com')).toEqual(['10.0.0.1']);
});

test.each(['node2', 'node3', 'node4', 'node', '10.0.0.1', ''])('finds nothing for "%s"', (name) => {
  expect(lookUpHostsFile(HOSTS, name)).toEqual([]);
});
