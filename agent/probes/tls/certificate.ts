import { checkServerIdentity, type PeerCertificate, type TLSSocket } from 'node:tls';
import { create } from '@bufbuild/protobuf';
import { type ServedCertificate, ServedCertificateSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';

const MAX_NAMES = 32;
const MAX_TEXT_LENGTH = 256;
/** The CA/Browser Forum's policies in DER: 2.23.140.1.1 for EV, and 2.23.140.1.2.* for the others. */
const PUBLIC_POLICIES = ['060567810c0101', '060667810c0102'].map((hex) => Buffer.from(hex, 'hex'));

const clip = (text: string): string => text.slice(0, MAX_TEXT_LENGTH);

function nameOf(parts: object | undefined): string {
  return clip(
    Object.entries(parts ?? {})
      .map(([key, value]) => `${key}=${value}`)
      .join(', '),
  );
}

/** Node does not parse policies, so they are sought by their bytes. */
function isFromPublicCa({ raw, infoAccess }: PeerCertificate): boolean {
  return infoAccess?.['CA Issuers - URI'] !== undefined && PUBLIC_POLICIES.some((policy) => raw.includes(policy));
}

/** What the server presented in a finished handshake. `host` is the name or address that was asked for. */
export function servedCertificate(socket: TLSSocket, host: string): ServedCertificate | undefined {
  const peer = socket.getPeerCertificate();
  if (!peer?.raw) return undefined;
  // Node escapes any comma within a name, so splitting is safe.
  const names = (peer.subjectaltname ?? '')
    .split(', ')
    .flatMap((each) => /^(?:DNS|IP Address):(.*)/.exec(each)?.[1] ?? []);
  return create(ServedCertificateSchema, {
    subject: nameOf(peer.subject),
    issuer: nameOf(peer.issuer),
    names: names.slice(0, MAX_NAMES).map(clip),
    nameCount: names.length,
    notBeforeMs: Date.parse(peer.valid_from),
    notAfterMs: Date.parse(peer.valid_to),
    serial: clip(peer.serialNumber),
    coversName: checkServerIdentity(host, peer) === undefined,
    verifyError: socket.authorized ? '' : String(socket.authorizationError),
    fromPublicCa: isFromPublicCa(peer),
  });
}
