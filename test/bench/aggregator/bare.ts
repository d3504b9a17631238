// The floor: Node's own TLS and HTTP/2 server, which holds the same streams and does nothing with them.
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { create } from '@bufbuild/protobuf';
import { SHARE_FROM_NODES } from '../../../aggregator/fleet/pairing.ts';
import { issueServerCertificate } from '../../../aggregator/trust/certificates.ts';
import { agentService } from '../../../proto/binding.ts';
import { ExchangeResponseSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { frame } from './connection.ts';
import { startMeter } from './meter.ts';
import { serve } from './remote.ts';
import type { SubjectOptions } from './subject.ts';

const OFFER = frame(
  agentService.exchange.responseSerialize(create(ExchangeResponseSchema, { message: { case: 'carrier', value: {} } })),
);

serve({
  async start({ keys, nodes }: SubjectOptions) {
    const { key, certificate } = await issueServerCertificate(keys.authority);
    const server = createSecureServer({ key, cert: certificate }).on('stream', (stream, headers) => {
      stream.on('error', () => undefined).respond();
      if (headers[':path'] === agentService.checkRoute.path) return void stream.pipe(stream);
      stream.resume();
      // Only a pod agent heeds this, and only while it has a connection of its own.
      if (nodes >= SHARE_FROM_NODES) stream.write(OFFER);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { grpcPort: (server.address() as AddressInfo).port, httpPort: 0 };
  },
  usage: startMeter(),
});
