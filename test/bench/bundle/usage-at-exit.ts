// Loaded before a program, so that its last line on stderr says what it cost.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(2, `\n${JSON.stringify(process.resourceUsage())}\n`));
