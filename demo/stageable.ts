import { FAULTS, type Fault } from './faults.ts';
import { HOST_FAULTS } from './host-faults.ts';

/** The faults that a sweep finds, by name. */
export const STAGEABLE = new Map<string, Fault>(Object.entries({ ...FAULTS, ...HOST_FAULTS }));
