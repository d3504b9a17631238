import { messageOf } from '../../core/api/api-error.ts';
import type { Report } from '../../core/report/report.ts';
import { VERSION } from '../../proto/version.ts';
import { CliError, type ExitCode } from '../terminal/exit.ts';
import { type OutputOptions, printReport } from '../terminal/output.ts';
import { asReport } from '../terminal/report-shape.ts';
import { warn } from '../terminal/terminal.ts';
import { readBundleFile } from './file.ts';
import { type Bundle, decodeBundle } from './format.ts';
import { replay } from './replay.ts';

export function diagnoseBundle(bundle: Bundle, name: string): Report {
  try {
    return asReport(replay(bundle), 'What follows from it');
  } catch (error) {
    // Only the outline of the evidence was checked, so damage further in shows here.
    throw new CliError(`${name} is damaged: its evidence cannot be diagnosed.`, messageOf(error));
  }
}

export async function diagnoseFile(file: string, options: OutputOptions): Promise<ExitCode> {
  const name = file === '-' ? 'The input' : file;
  const bundle = decodeBundle(await readBundleFile(file), name);
  const report = diagnoseBundle(bundle, name);
  if (bundle.report.version !== VERSION) {
    warn(`The evidence is from whydns ${bundle.report.version} and this is ${VERSION}, so findings may differ.`);
  }
  return printReport(report, options);
}
