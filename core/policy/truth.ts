// Logic with a third value, so that what could not be read never turns into a verdict.

/** Undefined is "cannot tell". */
export type Truth = boolean | undefined;

export function some(truths: Truth[]): Truth {
  return truths.includes(true) || (truths.includes(undefined) ? undefined : false);
}

export function all(truths: Truth[]): Truth {
  return truths.includes(false) ? false : truths.includes(undefined) ? undefined : true;
}

export function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

/** For what holds under some network plugins only. */
export function perhaps(truth: Truth): Truth {
  return truth === false ? false : undefined;
}
