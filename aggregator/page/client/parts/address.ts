// A finding's address on the page. It stays the same when the finding ends, so a link in a ticket goes on working.

/** One finding can open many times, so its id is not enough. */
export interface Occurrence {
  id: string;
  since: string;
}

const ANCHOR = /^finding\/(?<id>.+?)(?:\/(?<since>\d{4}-[^/]+Z))?$/s;

/** The `id` of the element that shows it. */
export const anchorOf = ({ id, since }: Occurrence): string => `finding/${id}/${since}`;

export const addressOf = (finding: Occurrence): string => `#${encodeURI(anchorOf(finding))}`;

/** The id of the element that a URL's fragment names. */
export function anchorIn(hash: string): string {
  try {
    return decodeURIComponent(hash.slice(1));
  } catch {
    // A link that was cut off in the middle of an escape still names something that is not there.
    return hash.slice(1);
  }
}

/** An address without a start stands for the latest finding with that id. */
export function occurrenceAt(anchor: string): { id: string; since?: string } | undefined {
  const { id, since } = ANCHOR.exec(anchor)?.groups ?? {};
  return id ? { id, since } : undefined;
}
