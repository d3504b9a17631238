import { readFile } from 'node:fs/promises';
import { decodeJwt } from 'jose';
import { z } from 'zod';

export const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface ApiAddress {
  host: string;
  port: number;
}

/**
 * How a pod reaches its API server. client-node's KubeConfig says no more than this, and importing
 * it costs 80 MiB and most of a second.
 */
export interface ApiConfig extends ApiAddress {
  caFile: string;
  tokenFile: string;
}

const claimsSchema = z.object({
  'kubernetes.io': z.object({ serviceaccount: z.object({ name: z.string(), uid: z.string() }) }),
});

/** Our own ServiceAccount, from our token's claims, which saves a permission and a call. */
export async function readServiceAccount(tokenFile: string): Promise<{ name: string; uid: string }> {
  const token = await readFile(tokenFile, 'utf8').catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${tokenFile} (${error.code}). The aggregator needs automountServiceAccountToken.`);
  });
  try {
    return claimsSchema.parse(decodeJwt(token.trim()))['kubernetes.io'].serviceaccount;
  } catch {
    throw new Error(`${tokenFile} does not hold a projected service-account token.`);
  }
}
