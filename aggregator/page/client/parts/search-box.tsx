import type { VNode } from 'preact';

/** What a section with a search box takes. */
export interface Searchable {
  search: string;
  onSearch(text: string): void;
}

interface SearchBoxProps extends Searchable {
  name: string;
  label: string;
}

export function SearchBox({ name, label, search, onSearch }: SearchBoxProps): VNode {
  return (
    <input
      id={`search-${name}`}
      type="search"
      name={name}
      value={search}
      placeholder={label}
      aria-label={label}
      onInput={({ currentTarget }) => onSearch(currentTarget.value)}
    />
  );
}
