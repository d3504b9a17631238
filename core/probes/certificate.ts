/** The certificate that a server presented for itself. The schema documents each field. */
export interface ServedCertificate {
  subject: string;
  issuer: string;
  names: string[];
  nameCount: number;
  /** In milliseconds since 1970. Unset where the date could not be read. */
  notBefore?: number;
  notAfter?: number;
  serial: string;
  coversName: boolean;
  verifyError?: string;
  fromPublicCa?: boolean;
}
