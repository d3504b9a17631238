import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'yaml';
import { applyConfig } from '../../aggregator/config/live-settings.ts';
import { parseConfig } from '../../aggregator/config/parse.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { damagedJson, damagedText, oddText } from './damage.ts';
import type { Target } from './target.ts';

export const CONFIG = `intervals: {round: 5s, timeout: 2s, nodeGrace: 0s, hostGrace: 0s}
outsideName: example.org
outsideResolvers: [192.0.2.53]
allowedRedirectRanges: [10.0.0.0/8]
excludedNamespaces: [preview]
names:
  - name: db.example.com
    expect: [192.0.2.7]
  - {name: _db._tcp.example.com, type: SRV, expect: [0 5 5432 db.example.com]}
targets:
  - tcp: db.example.com:5432
  - http: https://shop.example.com/health
    status: 204
mutes:
  - {node: n9, reason: moving, until: 2030-01-31}
`;
const YAML_SIGNS = [
  '&a ',
  '*a',
  '<<: ',
  '? ',
  '- ',
  '!!binary ',
  '!!set ',
  '!x ',
  '|\n',
  '\n---\n',
  '%YAML 1.1\n---\n',
];

export const configTargets: Target[] = [
  {
    name: 'any config gives settings in range, or problems that name their line',
    runs: 50,
    property: fc.property(
      fc.oneof(damagedText(CONFIG, fc.oneof(oddText, fc.constantFrom(...YAML_SIGNS))), damagedJson(parse(CONFIG))),
      (text) => {
        const parsed = parseConfig(text);
        if ('problems' in parsed) {
          assert(parsed.problems.length > 0);
          for (const problem of parsed.problems) assert.match(problem, /^line [1-9]\d*: /);
          return;
        }
        const { roundMs, timeoutMs, targets } = applyConfig(DEFAULT_SETTINGS, parsed.config);
        assert(roundMs >= 1000 && roundMs <= 300_000 && timeoutMs >= 200 && timeoutMs <= 5000);
        for (const { host, port } of targets) assert(host && port >= 1 && port <= 65_535, `${host}:${port}`);
      },
    ),
  },
];
