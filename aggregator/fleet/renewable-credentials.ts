import { ServerCredentials } from '@grpc/grpc-js';
import type { Credentials } from '../contracts/cluster.ts';

// OpenSSL keeps a post-quantum key exchange's keys for as long as the connection lasts, which adds a tenth to its memory.
const KEY_EXCHANGES = 'X25519:P-256';

/** The TLS of the agents' port. Agents prove themselves by token, so it asks for no client certificate. */
export class RenewableCredentials extends ServerCredentials {
  #certificate: string | undefined;

  constructor() {
    super({});
  }

  /** Serves this certificate to new connections. */
  use({ serverCertificate, serverKey }: Pick<Credentials, 'serverCertificate' | 'serverKey'>): void {
    if (this.#certificate === serverCertificate) return;
    this.#certificate = serverCertificate;
    this.updateSecureContextOptions({ cert: serverCertificate, key: serverKey, ecdhCurve: KEY_EXCHANGES });
  }

  override _equals(other: ServerCredentials): boolean {
    return other === this;
  }
}
