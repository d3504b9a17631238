// Keeps each cause's code, runbook and scenario together, and the manual's links alive.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { DNS_BLOCKED_BY_POLICY } from '../cli/explain/policy/finding.ts';
import { NAME_CODES } from '../core/explain/name-findings.ts';
import { CAUSES } from '../core/findings/catalogue.ts';
import { POD_TRAFFIC_BLOCKED } from '../core/inside/blocked.ts';
import { BACKEND_REFUSES, PORT_UNKNOWN } from '../core/reach/model/codes.ts';
import { TRAFFIC_BLOCKED_BY_POLICY } from '../core/reach/policies/finding.ts';
import * as WEB_CODES from '../core/reach/web/codes.ts';
import { causeLists } from '../scripts/cause-lists.ts';
import { SCENARIOS } from './cluster/catalogue.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const CODES = CAUSES.map(({ code }) => code);
/** With those that only the command finds. */
const ALL_CODES = [
  ...CODES,
  ...NAME_CODES,
  PORT_UNKNOWN,
  BACKEND_REFUSES,
  ...Object.values(WEB_CODES),
  POD_TRAFFIC_BLOCKED,
  DNS_BLOCKED_BY_POLICY,
  TRAFFIC_BLOCKED_BY_POLICY,
];
const EXPECTED_CODES = SCENARIOS.flatMap((scenario) => scenario.expect.map(({ code }) => code));
const SECTIONS = ['What it means', 'Confirm it by hand', 'Fix it'];

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, it = '']) => it);
/** Without code blocks, whose comments look like headings. */
const prose = (page: string): string => read(page).replace(/^```.*?^```/gms, '');

function filesIn(folder: string, ending: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
}

const CAUSE_FILES = ['core/causes', 'core/ingress/links']
  .flatMap((folder) => filesIn(folder, '.ts'))
  .filter((file) => !/(\.test|\/index|\/inspect|\/test-observations)\.ts$/.test(file));

function anchorsOf(page: string): string[] {
  return captures(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

describe.each(CAUSES)('$code', ({ code }) => {
  it('is exported by the file of its name', async () => {
    const exported = await import(
      join(
        ROOT,
        CAUSE_FILES.find((file) => basename(file, '.ts') === code),
      )
    );
    // By code, since the catalogue wraps a link of a host's chain.
    expect(Object.values(exported).map((each) => each?.code)).toContain(code);
  });
});

describe.each(ALL_CODES)('%s', (code) => {
  it('has a runbook with the usual sections, and commands to confirm it', () => {
    const page = `docs/causes/${code}.md`;
    expect(captures(prose(page), /^# (.+)$/gm)).toEqual([code]);
    expect(captures(prose(page), /^## (.+)$/gm)).toEqual(SECTIONS);
    const [, meaning, confirmation, fix] = read(page).split(/^## .+$/m);
    expect(meaning).toMatch(/\w/);
    expect(confirmation).toContain('```sh');
    expect(fix).toMatch(/\w/);
  });

  it('is expected by a cluster scenario', () => {
    expect(EXPECTED_CODES).toContain(code);
  });
});

describe('the catalogue', () => {
  it('is published whole', () => {
    expect(captures(read('docs/causes/README.md'), /^\| \[`([a-z0-9-]+)`\]\(\1\.md\)/gm)).toEqual(ALL_CODES.toSorted());
  });

  it('has its lists as `npm run generate:causes` writes them', () => {
    for (const [file, text] of causeLists()) expect(readFileSync(file, 'utf8')).toBe(text);
  });

  it('has each cause file once', () => {
    expect(CAUSE_FILES.map((file) => basename(file, '.ts')).sort()).toEqual(CODES.toSorted());
  });

  it('knows every code that has a page or that a scenario expects', () => {
    const pages = filesIn('docs/causes', '.md').map((file) => basename(file, '.md'));
    const named = [...pages.filter((name) => name !== 'README'), ...EXPECTED_CODES];
    expect(named.filter((code) => !ALL_CODES.includes(code))).toEqual([]);
  });
});

describe('relative links', () => {
  it.each(['README.md', 'test/lab/README.md', ...filesIn('docs', '.md')])('resolve in %s', (page) => {
    const links = captures(prose(page), /\]\(([^)\s]+)\)/g).filter((link) => !/^[a-z]+:/.test(link));
    expect(links.filter((link) => !resolves(page, link))).toEqual([]);
  });
});
