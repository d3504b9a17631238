import assert from 'node:assert/strict';
import { createMetrics } from '../../aggregator/outputs/metrics.ts';
import { asReport } from '../../cli/terminal/report-shape.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { buildReport } from '../../core/report/report.ts';
import { reportData } from '../../core/report/stored-report.ts';

export const metrics = createMetrics();

/** All that is made of an assessment can be made, and can be read by the command and by Prometheus. */
export async function assertOutputs(assessment: Assessment): Promise<void> {
  const report = buildReport(assessment);
  asReport(JSON.parse(reportData(report)['report.json']));
  for (const line of String(await metrics.scrape(assessment, report)).split('\n'))
    assert.match(line, /^(|# .*|\w+(\{(\w+="([^"\\]|\\[\\"n])*",?)*\})? -?\d[\d.e+-]*)$/s);
}
