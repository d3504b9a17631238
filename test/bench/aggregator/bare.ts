// The floor: Node's own TLS and HTTP/2 server, which holds the same streams and does nothing with them.
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { issueServerCertificate } from '../../../aggregator/trust/certificates.ts';
import { agentService } from '../../../proto/binding.ts';
import { startMeter } from './meter.ts';
import { serve } from './remote.ts';
import type { SubjectOptions } from './subject.ts';

serve({
  async start({ keys }: SubjectOptions) {
    const { key, certificate } = await issueServerCertificate(keys.authority);
    const server = createSecureServer({ key, cert: certificate }).on('stream', (stream, headers) => {
      stream.on('error', () => undefined).respond();
      if (headers[':path'] === agentService.checkRoute.path) stream.pipe(stream);
      else stream.resume();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { grpcPort: (server.address() as AddressInfo).port, httpPort: 0 };
  },
  usage: startMeter(),
});
