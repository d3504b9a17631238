// Follows the URL's fragment. The browser cannot, since what it names is drawn only once the data has come.
import { useLayoutEffect, useState } from 'preact/hooks';
import { anchorIn, anchorOf, type Occurrence, occurrenceAt } from '../parts/address.ts';
import { useReveal } from '../parts/use-reveal.ts';

/** Open ones have no end. */
type Known = Occurrence & { until?: string };

export interface Addressed {
  /** The element that the address leads to. */
  anchor: string;
  /** The id of the finding that it names, if that is neither open nor in the history. */
  missing?: string;
}

function resolve(anchor: string, known: Known[]): Addressed {
  const wanted = occurrenceAt(anchor);
  if (!wanted) return { anchor };
  const { id, since: at } = wanted;
  const same = known.filter((each) => each.id === id);
  // A finding's start moves back when its fault turns out to come and go.
  const covers = ({ since, until }: Known): boolean => !at || (since <= at && at <= (until ?? at));
  const finding = same.find(({ since }) => since === at) ?? same.find(covers);
  return finding ? { anchor: anchorOf(finding) } : { anchor, missing: id };
}

/** `known` has the open findings first, and then the newest of those that ended. */
export function useAddress(known: Known[]): Addressed {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  const addressed = resolve(anchorIn(hash), known);
  const reveal = useReveal();
  useLayoutEffect(() => reveal(addressed.anchor), [hash, addressed.anchor]);
  return addressed;
}
