const MAX_NAME_BYTES = 253;
const MAX_LABEL_BYTES = 63;

/** The name that an application asked for: lower case, and with its final dot noted and removed. */
export interface Target {
  bare: string;
  absolute: boolean;
  dots: number;
}

export function parseTarget(name: string): Target {
  const absolute = name.endsWith('.');
  const bare = (absolute ? name.slice(0, -1) : name).toLowerCase();
  return { bare, absolute, dots: bare.split('.').length - 1 };
}

/** Whether a query can carry this name at all. */
export function fitsInQuery(name: string): boolean {
  return (
    Buffer.byteLength(name) <= MAX_NAME_BYTES &&
    name.split('.').every((label) => label !== '' && Buffer.byteLength(label) <= MAX_LABEL_BYTES)
  );
}

/** glibc and Go ask nothing about a name with other characters. musl does not check. */
export function isHostName(name: string): boolean {
  return fitsInQuery(name) && /^\w[\w.-]*$/.test(name);
}
