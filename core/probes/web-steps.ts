import type { ServedCertificate } from './certificate.ts';
import type { Ending } from './fault.ts';

/** A step after the TCP handshake. It has no ending where whydns stalled or failed, which says nothing. */
interface Step {
  ending?: Ending;
  detail?: string;
}

export interface TlsResult extends Step {
  certificate?: ServedCertificate;
  portIsPlain?: boolean;
}

export interface HttpResult extends Step {
  status?: number;
  location?: string;
  portIsTls?: boolean;
}
