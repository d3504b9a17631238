// Any message that the schema allows, so that a field added later is fuzzed too.
import { type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { damagedText, oddText } from './damage.ts';
import { HOSTS_FILE, RESOLV_CONF } from './files.ts';

const uint32 = fc.constantFrom(0, 1, 2, 3, 5, 200, 301, 404, 1450, 9053, 65_536, 2 ** 32 - 1);
const address = fc.constantFrom('11.0.0.1', '11.0.0.2', '10.96.0.1', '127.0.0.1', 'fd00::1');

/** Most values must be likely ones, or no cause would get as far as the odd one. */
const LIKELY: Record<string, fc.Arbitrary<unknown>> = {
  resolvConf: fc.oneof(fc.constant(RESOLV_CONF), damagedText(RESOLV_CONF)),
  hostsFile: damagedText(HOSTS_FILE),
  reason: fc.constantFrom(1, 1, 1, 2),
  rcode: fc.constantFrom(0, 0, 2, 3),
  ageMs: fc.constant(0),
  echoPort: fc.constant(9053),
  probeLevel: fc.constant(1),
  type: fc.constantFrom('A', 'AAAA', 'CNAME', 'SOA', 'SRV'),
  data: address,
  address,
  addresses: address,
  url: fc.constant('http://a.test/'),
  location: fc.constant('https://a.test/'),
};

function anyValue(field: DescField, within: DescMessage[]): fc.Arbitrary<unknown> {
  if (field.message) return anyMessage(field.message, within);
  if (field.enum) return fc.nat(field.enum.values.length);
  if (field.scalar === ScalarType.STRING) return oddText;
  if (field.scalar === ScalarType.BYTES) return fc.uint8Array({ maxLength: 40 });
  if (field.scalar === ScalarType.BOOL) return fc.boolean();
  return field.scalar === ScalarType.DOUBLE ? fc.double() : uint32;
}

function anyField(field: DescField, within: DescMessage[]): fc.Arbitrary<unknown> {
  // A message that holds its own kind is nested once.
  if (within.filter((each) => each === field.message).length > 1) return fc.constant(undefined);
  const likely = LIKELY[field.localName];
  const one = likely ? fc.oneof({ weight: 3, arbitrary: likely }, anyValue(field, within)) : anyValue(field, within);
  if (field.fieldKind === 'list') return fc.array(one, { maxLength: 2 });
  return field.message ? fc.option(one, { nil: undefined }) : one;
}

export function anyMessage(schema: DescMessage, within: DescMessage[] = []): fc.Arbitrary<object> {
  const fields = Object.fromEntries(
    schema.fields.map((field) => [field.localName, anyField(field, [...within, schema])]),
  );
  return fc.record(fields, { noNullPrototype: true });
}
