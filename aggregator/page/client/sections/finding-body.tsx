import type { ComponentChildren, VNode } from 'preact';
import type { Finding } from '../../../../core/report/report.ts';
import { Runbook } from './runbook.tsx';

/** A finding's evidence and fix, with the children above them. */
export function FindingBody({ finding, children }: { finding: Finding; children: ComponentChildren }): VNode {
  return (
    <div class="body">
      {children}
      <div class="columns">
        <div>
          <h3>Evidence</h3>
          <ul>
            {finding.evidence.map((line) => (
              <li>{line}</li>
            ))}
          </ul>
        </div>
        <div class="fix">
          <h3>Fix</h3>
          <p>{finding.fix}</p>
          {finding.commands?.map((each) => (
            <pre>{each}</pre>
          ))}
        </div>
      </div>
      <Runbook code={finding.code} />
    </div>
  );
}
