import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOOLS } from '../../deploy/helm.ts';
import { VERSION } from '../../proto/version.ts';

const WORKFLOW = '.github/workflows/release.yaml';
const { steps } = parse(readFileSync(WORKFLOW, 'utf8')).jobs.release;
const temp = mkdtempSync(`${tmpdir()}/whydns-release-`);
afterAll(() => rmSync(temp, { recursive: true }));

const shell = (script, env = {}) =>
  spawnSync('bash', ['-ec', script], {
    encoding: 'utf8',
    env: { PATH: `${TOOLS}:${process.env.PATH}`, RUNNER_TEMP: temp, GITHUB_ENV: `${temp}/env`, ...env },
  });
const runStep = (id, env) => shell(steps.find((step) => step.id === id).run, env);

test('actionlint accepts the workflow', () => {
  expect(shell(`actionlint ${WORKFLOW}`)).toMatchObject({ status: 0, stdout: '' });
});

test("names images after the repository, and refuses a tag that is not the package's version", () => {
  expect(runStep('names', { GITHUB_REF_NAME: 'v99.0.0' }).stderr).toContain(`package.json says ${VERSION}`);
  expect(runStep('names', { GITHUB_REF_NAME: `v${VERSION}`, GITHUB_REPOSITORY: 'Org/WhyDNS' }).status).toBe(0);
  expect(readFileSync(`${temp}/env`, 'utf8')).toBe(`VERSION=${VERSION}\nREGISTRY=ghcr.io/org/whydns\n`);
});

test('pins every image of the attached manifest to its own digest, or fails', () => {
  const [agent, aggregator] = ['a', 'b'].map((digit) => `sha256:${digit.repeat(64)}`);
  const env = { REGISTRY: 'registry.test/org', AGENT_DIGEST: agent, AGGREGATOR_DIGEST: aggregator };
  expect(runStep('manifest', { ...env, AGENT_DIGEST: '' }).status).not.toBe(0);
  expect(runStep('manifest', env).status).toBe(0);
  expect(readFileSync(`${temp}/whydns.yaml`, 'utf8').match(/(?<=image: ).*/g)).toEqual([
    `registry.test/org/whydns-agent:${VERSION}@${agent}`,
    `registry.test/org/whydns-agent:${VERSION}@${agent}`,
    `registry.test/org/whydns-aggregator:${VERSION}@${aggregator}`,
  ]);
});
