import { explainApiError, type Kube } from '../kube/api.ts';

/** Of one list. Policies add up, so a part of them decides nothing. */
export const MAX_ITEMS = 1000;

export interface List<Item> {
  metadata?: { continue?: string };
  items?: Item[];
}

/** All the items, or else why they could not be read. `what` completes "Cannot list …". */
export function listWhole<Item>(kube: Kube, path: string, what: string): Promise<Item[] | string> {
  return kube.json<List<Item>>({ path: `${path}?limit=${MAX_ITEMS}` }).then(
    ({ metadata, items }) => (metadata?.continue ? `Cannot list ${what}: there are over ${MAX_ITEMS}.` : (items ?? [])),
    (error) => explainApiError(kube, `list ${what}`, error).message,
  );
}
