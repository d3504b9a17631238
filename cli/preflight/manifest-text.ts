// scripts/bundle.mjs replaces this file with its result, so that the built command carries the manifest.
import { readFileSync } from 'node:fs';

export const MANIFEST: string = readFileSync(new URL('../../deploy/whydns.yaml', import.meta.url), 'utf8');
