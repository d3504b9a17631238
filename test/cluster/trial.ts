import type { Roles } from './placement.ts';
import type { Outcome, Scenario } from './scenario.ts';

/** A scenario that is under way on a healthy cluster, as a judge gets it. */
export interface Trial {
  scenario: Scenario;
  outcome: Outcome;
  roles: Roles;
  records: boolean;
  /** Also run the findings' commands and their runbooks' steps. */
  triesCommands?: boolean;
  /** Runs `stage`, `heal` or another function of the scenario's case. Does nothing where it has none. */
  act(action: string): Promise<void>;
}
