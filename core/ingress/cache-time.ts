import { duration } from '../basics/words.ts';

/** How long a cached answer has left. A TTL of zero is a cache's last second, or a denial that came with no SOA. */
export const cacheTime = (ttlSeconds: number): string =>
  ttlSeconds > 0 ? duration(ttlSeconds * 1000) : 'a few seconds';
