import { createHmac, randomBytes } from 'node:crypto';

// Within JSON text, where a quote or a backslash ends it. Final punctuation belongs to the sentence around it.
const URL_IN_JSON = /https?:\/\/[^\s"\\]*[^\s"\\.,:;)]/gi;

/**
 * The aggregator leaves credentials out of its evidence, but a redirect or a configured target may carry one
 * in its URL. Equal queries stay equal, which is how a redirect loop shows.
 */
export function createUrlRedactor(): (json: string) => string {
  const key = randomBytes(16);
  const standIn = (text: string): string => createHmac('sha256', key).update(text).digest('hex').slice(0, 8);
  return (json) =>
    json.replace(URL_IN_JSON, (url) =>
      url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1').replace(/[?#].*/, (query) => `?redacted-${standIn(query)}`),
    );
}

export const redactUrls = (json: string): string => createUrlRedactor()(json);
