import assert from 'node:assert/strict';
import type { Assessment } from '../../aggregator/loop/monitor.ts';
import { createMetrics } from '../../aggregator/outputs/metrics.ts';
import { buildReport } from '../../aggregator/outputs/report.ts';
import { reportData } from '../../aggregator/outputs/stored-report.ts';
import { asReport } from '../../cli/report-shape.ts';

export const metrics = createMetrics();

/** All that is made of an assessment can be made, and can be read by the command and by Prometheus. */
export async function assertOutputs(assessment: Assessment): Promise<void> {
  const report = buildReport(assessment);
  asReport(JSON.parse(reportData(report)['report.json']));
  for (const line of (await metrics.scrape(assessment, report)).split('\n'))
    assert.match(line, /^(|# .*|\w+(\{(\w+="([^"\\]|\\[\\"n])*",?)*\})? -?\d[\d.e+-]*)$/s);
}
