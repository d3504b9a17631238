import { writeFileSync } from 'node:fs';
import { causeLists } from './cause-lists.ts';

for (const [file, text] of causeLists()) writeFileSync(file, text);
