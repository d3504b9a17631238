import { lookup } from 'node:dns/promises';
import { promisify } from 'node:util';
import { fromJsonString, toJsonString } from '@bufbuild/protobuf';
import { InsideResultSchema, InsideTaskSchema } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { INSIDE_LIFETIME_MS, INSIDE_VARIABLE } from '../../proto/inside.ts';
import { createDialer } from '../basics/dialer.ts';
import { measureInside, type Pod } from './measure.ts';

/** The image's other job: as an ephemeral container, it measures once, prints the result and ends. */
export async function runInside(files: Pick<Pod, 'resolvConf' | 'hostsFile'>): Promise<void> {
  const text = process.env[INSIDE_VARIABLE];
  if (!text) throw new Error(`${INSIDE_VARIABLE} is not set`);
  // Nobody can stop an ephemeral container through the API.
  setTimeout(() => {
    console.error('whydns agent: the measurement ran out of time');
    process.exit(1);
  }, INSIDE_LIFETIME_MS);
  const result = await measureInside(fromJsonString(InsideTaskSchema, text, { ignoreUnknownFields: true }), {
    ...files,
    dialer: createDialer(),
    lookUp: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  });
  await promisify<string, void>(process.stdout.write.bind(process.stdout))(
    `${toJsonString(InsideResultSchema, result)}\n`,
  );
}
