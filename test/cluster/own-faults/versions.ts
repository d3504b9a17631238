// Runs one of the two images from another commit.
import { run } from '../lab.ts';
import type { Trial } from '../trial.ts';
import { allWell, awaitAllWell, quietly, withNewAggregator } from './stay-quiet.ts';
import { nameAndClear } from './verdict.ts';

const SCHEMA = 'proto/whydns/v1/agent.proto';
const HOLD_SECONDS = 15;

const git = async (...args: string[]) => (await run('git', args)).trim();
const commitOf = (revision: string) => git('rev-parse', '--short', '--verify', `${revision}^{commit}`);

/** Settles OTHER_REVISION for the cases, or says why there is none. One that was given must exist. */
export async function chooseOtherRevision(): Promise<string | undefined> {
  const given = process.env.OTHER_REVISION;
  try {
    process.env.OTHER_REVISION = await commitOf(given || `${await git('log', '-1', '--format=%H', '--', SCHEMA)}^`);
    return undefined;
  } catch {
    if (given) throw new Error(`OTHER_REVISION is "${given}", which names no commit here`);
    return `there is no git history from before the last change of ${SCHEMA}. Fetch it, or set OTHER_REVISION`;
  }
}

/** The mixed pair must be quiet in health, and name a cut that its agents have to report around. */
export async function judgeMixedVersions(trial: Trial): Promise<void> {
  await withNewAggregator(trial.act('stage'));
  await awaitAllWell();
  await quietly.hold(HOLD_SECONDS, allWell);
  await trial.act('cut_overlay');
  await nameAndClear(trial, 'undrop');
  await withNewAggregator(trial.act('heal'));
  await awaitAllWell();
}
