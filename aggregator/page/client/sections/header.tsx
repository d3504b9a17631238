import type { VNode } from 'preact';

const SECTIONS = { findings: 'Findings', reach: 'Reach', network: 'Nodes', hosts: 'Hosts', history: 'History' };

interface HeaderProps {
  hasSections: boolean;
  /** The headline scrolls away, and old data must not pass for new further down. */
  warning?: string;
}

export function Header({ hasSections, warning }: HeaderProps): VNode {
  return (
    <header>
      <div class="bar">
        <span class="brand">whydns</span>
        {hasSections && (
          <nav>
            {Object.entries(SECTIONS).map(([id, title]) => (
              <a key={id} href={`#${id}`}>
                {title}
              </a>
            ))}
          </nav>
        )}
        {warning && <strong class="warning">{warning}</strong>}
      </div>
    </header>
  );
}
