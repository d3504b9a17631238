/** The pages of docs/causes, by their names without the ending. */
export function readRunbookFiles(): Record<string, string>;
