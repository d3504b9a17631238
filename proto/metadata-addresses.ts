/** Clouds' metadata services outside the link-local ranges. Both ends of the stream refuse to probe them. */
export const METADATA_ADDRESSES: readonly string[] = [
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
  'fd00:ec2::254',
  // The same service on IPv6-only Google Cloud, and the credentials of EKS Pod Identity.
  'fd20:ce::254',
  'fd00:ec2::23',
];
