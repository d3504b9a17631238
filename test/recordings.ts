import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const FOLDER = new URL('recorded/', import.meta.url);
const ENDING = '.json.gz';

/** The names of the scenarios whose evidence was recorded on the real cluster. */
export const RECORDINGS = readdirSync(FOLDER).flatMap((file) =>
  file.endsWith(ENDING) ? file.slice(0, -ENDING.length) : [],
);

export const readRecording = (name) => JSON.parse(gunzipSync(readFileSync(new URL(name + ENDING, FOLDER))).toString());
