/** The cut-down copies of one type of API object. */
export interface Collection<T> {
  /** The same array until something in it changes. Until it is listed, it may hold a part. */
  items(): T[];
  state(): CollectionState;
}

export interface CollectionState {
  /** A whole list has been read at least once. */
  listed: boolean;
  /** Since when changes may have been missed. */
  brokenSince?: number;
  /** Why it cannot be read, where waiting a moment will not help. */
  gap?: string;
}

/** The gap of a type that the API server does not serve, which is normal for a custom resource. */
export const NOT_INSTALLED = 'type not installed';

/** Stands for a type that the install has chosen not to read. */
export function unread<T>(): Collection<T> {
  const none: T[] = [];
  return { items: () => none, state: () => ({ listed: false }) };
}
