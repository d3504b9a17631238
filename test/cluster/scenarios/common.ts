export const FAULTY = ['faulty'];
export const EVERY_NODE = ['faulty', 'peer', 'bystander'];

/** Longer than the 30 s within which a wrong finding would open. */
export const SILENCE_SECONDS = 40;
