import type { Logger } from 'pino';
import type { Settings } from '../../core/cluster/settings.ts';
import { type Parsed, parseConfig, parseStoredConfig } from './parse.ts';
import type { Config } from './schema.ts';

export function applyConfig(base: Settings, config: Config): Settings {
  const { intervals = {} } = config;
  return {
    paused: config.paused ?? base.paused,
    roundMs: intervals.round ?? base.roundMs,
    timeoutMs: intervals.timeout ?? base.timeoutMs,
    nodeGraceMs: intervals.nodeGrace ?? base.nodeGraceMs,
    hostGraceMs: intervals.hostGrace ?? base.hostGraceMs,
    outsideName: config.airGap ? null : (config.outsideName ?? base.outsideName),
    publicResolvers: config.airGap ? [] : (config.outsideResolvers ?? base.publicResolvers),
    allowedRedirectRanges: config.allowedRedirectRanges ?? base.allowedRedirectRanges,
    excludedNamespaces: config.excludedNamespaces ?? base.excludedNamespaces,
    poolLabels: config.separatedPools ?? base.poolLabels,
    names: config.names ?? base.names,
    targets: config.targets ?? base.targets,
    mutes: config.mutes ?? base.mutes,
    configProblems: [],
  };
}

export interface LiveSettings {
  /** The same object until the config changes. */
  current(): Settings;
  /** The text of the config in force, kept so that a restart does not lose it to a bad one. */
  lastGood(): string;
}

/** `read` gives the config's text: empty where there is none, undefined while that is not known. */
export function createLiveSettings(
  base: Settings,
  read: () => string | undefined,
  lastGood: string,
  log: Logger,
): LiveSettings {
  let good = '';
  let seen: string | undefined;
  let settings = base;

  function load(text: string, parsed: Parsed): void {
    if ('problems' in parsed) {
      settings = { ...settings, configProblems: parsed.problems };
      log.warn({ problems: parsed.problems }, 'the config is invalid; the last good one stays in force');
    } else {
      good = text;
      settings = applyConfig(base, parsed.config);
      log.info('the config is in force');
    }
  }

  // It does not count as seen: where the ConfigMap holds the same text, a faulty mute in it must be reported.
  if (lastGood === '') seen = '';
  else load(lastGood, parseStoredConfig(lastGood));
  return {
    lastGood: () => good,
    current() {
      const text = read();
      if (text !== undefined && text !== seen) {
        seen = text;
        load(text, parseConfig(text));
      }
      return settings;
    },
  };
}
