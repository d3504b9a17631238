import { z } from 'zod';

export const TOKEN_AUDIENCE = 'whydns';

/** What a projected token says of its pod, under the claim "kubernetes.io". */
export const claimsSchema = z.object({
  namespace: z.string(),
  serviceaccount: z.object({ name: z.string() }),
  pod: z.object({ name: z.string(), uid: z.string() }),
  // Since Kubernetes 1.30.
  node: z.object({ name: z.string() }).optional(),
});
export type Claims = z.infer<typeof claimsSchema>;
