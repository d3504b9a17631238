import { isIP, type Socket } from 'node:net';
import tls, { type TLSSocket } from 'node:tls';
import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Failure, malformed } from '../outcome.ts';

/** What OpenSSL makes of a reply that is no TLS record. */
const NOT_TLS = /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|UNKNOWN_PROTOCOL|RECORD_LAYER_FAILURE/;

/** Up to TLS 1.2, a server that misses a client certificate sends only a general alert, after the client's last message. */
function alertOf(secure: TLSSocket, code: string): string {
  return code.includes('HANDSHAKE_FAILURE') && secure.getFinished() ? `${code} (certificate required)` : code;
}

export const gotPlainReply = ({ detail }: Failure): boolean => NOT_TLS.test(detail);
export const gotAlert = ({ detail }: Failure): boolean => detail.includes('ALERT');

/** Completes whatever the certificate, which is reported and judged elsewhere. The caller has to destroy the socket. */
export function shakeHands(socket: Socket, host: string, expiry: Promise<Failure>): Promise<TLSSocket | Failure> {
  const secure = tls.connect({
    socket,
    servername: isIP(host) ? undefined : host,
    rejectUnauthorized: false,
    // The name is checked apart, since Node would report only one of two flaws.
    checkServerIdentity: () => undefined,
    ALPNProtocols: ['http/1.1'],
  });
  return new Promise((resolve) => {
    secure.on('secureConnect', () => resolve(secure));
    secure.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      resolve(
        code === 'ECONNRESET' || code === 'EPIPE'
          ? { reason: Reason.CLOSED, detail: 'closed during the handshake' }
          : malformed(code?.startsWith('ERR_') ? alertOf(secure, code) : message),
      ),
    );
    expiry.then(resolve);
  });
}
