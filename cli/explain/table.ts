import { plain } from '../../core/basics/text.ts';
import type { Paint, Style } from '../terminal/terminal.ts';

export interface Row {
  cells: string[];
  style?: Style;
}

/** Indented and aligned. Nothing is wrapped, since a name split in two cannot be copied. */
export function tableLines(rows: Row[], paint: Paint): string[] {
  const texts = rows.map(({ cells }) => cells.map((cell) => plain(cell)));
  const widths = (texts[0] ?? []).map((_, column) => Math.max(...texts.map((cells) => cells[column]?.length ?? 0)));
  return texts.map((cells, index) => {
    const line = `  ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd();
    const style = rows[index]?.style;
    return style ? paint(line, style) : line;
  });
}
