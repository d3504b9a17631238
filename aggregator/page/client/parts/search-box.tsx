import type { Ref, VNode } from 'preact';

/** What a section with a search box takes. */
export interface Searchable {
  search: string;
  onSearch(text: string): void;
}

interface SearchBoxProps extends Searchable {
  name: string;
  label: string;
  inputRef?: Ref<HTMLInputElement>;
}

export function SearchBox({ name, label, search, onSearch, inputRef }: SearchBoxProps): VNode {
  return (
    <input
      ref={inputRef}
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
