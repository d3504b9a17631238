// Random input is refused at its first byte. A good one, slightly damaged, gets further in.
import fc from 'fast-check';

const ODD_TEXTS = [
  ...['', ' ', '.', '..', '*', '*.', '-1', '0', '1e999', 'NaN', '__proto__', 'constructor', '%', '\\', '"', '\0'],
  ...['\n', '\r\n', '\t', '\uFEFF', '\x1b[2J', '\u202e', 'é', '😀', '#', '{', '}', '[', ']', ':', ',', '/', '@'],
  ...['10.0.0.1', '10.0.0.256', '0x7f.1', '::', '::ffff:10.0.0.1', 'fe80::1%br-0', '10.0.0.0/33', '10.244.1.0/24'],
  ...['a.test', 'A.Test.', 'cluster.local', 'http://a.test/', 'http://[', 'x'.repeat(64), 'a.'.repeat(400)],
];
const ODD_NUMBERS = [0, 1, -1, 0.5, 255, 65_536, 2 ** 32, 9e15, -9e15, 1e300];

export const oddText: fc.Arbitrary<string> = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...ODD_TEXTS) },
  { weight: 1, arbitrary: fc.string() },
);

/** Spread evenly, as fast-check would otherwise favour both ends. */
const position = fc.noBias(fc.nat(2 ** 20));

export function damagedBytes(whole: fc.Arbitrary<Buffer>): fc.Arbitrary<Buffer> {
  const edits = fc.array(fc.tuple(position, fc.nat(255)), { maxLength: 3 });
  return fc.tuple(whole, edits, fc.option(position, { freq: 2 })).map(([original, changes, cutAt]) => {
    const bytes = Buffer.from(original);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    return cutAt === null ? bytes : bytes.subarray(0, cutAt % bytes.length);
  });
}

export function damagedText(whole: string, insert: fc.Arbitrary<string> = oddText): fc.Arbitrary<string> {
  return fc.array(fc.tuple(position, fc.nat(12), insert), { minLength: 1, maxLength: 4 }).map((edits) =>
    edits.reduce((text, [at, removed, inserted]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + inserted + text.slice(start + removed);
    }, whole),
  );
}

/** By the field that they fill, so that a rare one is hit as often as the thousand times of a series. */
function pathsByField(value: unknown, path: string[] = [], found = new Map<string, string[][]>()): typeof found {
  const field = path.join('.').replace(/\b\d+\b/g, '');
  if (path.length > 0) found.set(field, [...(found.get(field) ?? []), path]);
  if (typeof value === 'object' && value !== null)
    for (const [key, inner] of Object.entries(value)) pathsByField(inner, [...path, key], found);
  return found;
}

/** JSON in which a few values are missing, odd, or of another type. */
export function damagedJson(whole: object): fc.Arbitrary<string> {
  const json = JSON.stringify(whole);
  const fields = [...pathsByField(JSON.parse(json)).values()];
  const odd = fc.oneof(
    oddText,
    fc.constantFrom(...ODD_NUMBERS),
    fc.constantFrom(undefined, null, true, [], {}, [null]),
  );
  const edit = fc.tuple(position, position, odd).map(([field, nth, value]) => {
    const paths = fields[field % fields.length];
    return { path: paths[nth % paths.length], value };
  });
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => {
    const copy = JSON.parse(json);
    for (const { path, value } of edits) {
      const parent = path.slice(0, -1).reduce((node, key) => node?.[key], copy);
      if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = structuredClone(value);
    }
    return JSON.stringify(copy);
  });
}
