import { writeFileSync } from 'node:fs';
import { renderManifests } from './manifests.ts';

for (const [name, text] of Object.entries(renderManifests())) writeFileSync(new URL(name, import.meta.url), text);
