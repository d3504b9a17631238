import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { SavedEvidence } from '../../core/evidence/snapshot.ts';

const FOLDER = new URL('../recorded/', import.meta.url);

export const RECORDINGS: string[] = readdirSync(FOLDER).filter((file) => file.endsWith('.json.gz'));

export function readRecording(file: string): SavedEvidence {
  return JSON.parse(gunzipSync(readFileSync(new URL(file, FOLDER))).toString()).evidence;
}
