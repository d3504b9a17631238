import type * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { ServedCertificate } from '../probes/certificate.ts';
import type { HttpResult, TlsResult } from '../probes/outcome.ts';
import { clip, ENDINGS } from './wire-basics.ts';

const MAX_NAMES = 32;

const dateOf = (ms: number): number | undefined => (Number.isNaN(new Date(ms).getTime()) ? undefined : ms);

export function decodeCertificate(certificate: pb.ServedCertificate): ServedCertificate {
  return {
    subject: clip(certificate.subject),
    issuer: clip(certificate.issuer),
    names: certificate.names.slice(0, MAX_NAMES).map(clip),
    nameCount: certificate.nameCount,
    notBefore: dateOf(certificate.notBeforeMs),
    notAfter: dateOf(certificate.notAfterMs),
    serial: clip(certificate.serial),
    coversName: certificate.coversName,
    verifyError: clip(certificate.verifyError) || undefined,
    fromPublicCa: certificate.fromPublicCa || undefined,
  };
}

export function decodeTls({ reason, detail, certificate, portIsPlain }: pb.TlsResult): TlsResult {
  return {
    ending: ENDINGS[reason],
    detail: clip(detail) || undefined,
    certificate: certificate && decodeCertificate(certificate),
    portIsPlain: portIsPlain || undefined,
  };
}

export function decodeHttp({ reason, detail, status, location, portIsTls }: pb.HttpResult): HttpResult {
  return {
    ending: ENDINGS[reason],
    detail: clip(detail) || undefined,
    status: status || undefined,
    location: clip(location) || undefined,
    portIsTls: portIsTls || undefined,
  };
}
