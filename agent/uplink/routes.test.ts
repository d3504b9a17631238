import { create } from '@bufbuild/protobuf';
import { expect, test } from 'vitest';
import { DirectorySchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { describeCandidate, listCandidates } from './routes.ts';

const directory = create(DirectorySchema, {
  grpcPort: 1,
  relayPort: 2,
  podAddresses: ['10.1.0.1', 'fd00::1', 'a.name'],
  serviceAddresses: ['10.2.0.1'],
  hostAddresses: ['10.3.0.1'],
});

test.each([
  ['pod', '10.3.0.2', ['aggregator-host 10.3.0.1:2', 'own-host 10.3.0.2:2']],
  ['pod', '10.3.0.1', ['aggregator-host 10.3.0.1:2']],
  ['host', '10.3.0.2', ['aggregator-host 10.3.0.1:2']],
  ['host', '10.3.0.1', []],
])('the routes of a %s agent on %s', (network, hostIp, relays) => {
  const direct = ['pod 10.1.0.1:1', 'pod [fd00::1]:1', 'service 10.2.0.1:1'];
  expect(listCandidates(directory, network, [hostIp]).map(describeCandidate)).toEqual([...direct, ...relays]);
});
