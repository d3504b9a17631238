import { serve } from './serve.ts';
import { tour } from './tour.ts';

const args = process.argv.slice(2).join(' ');
if (args === '') await tour();
else if (args === '--serve') await serve();
else {
  console.error('Usage: npm run demo [-- --serve]');
  process.exitCode = 2;
}
