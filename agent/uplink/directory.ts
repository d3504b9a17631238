import { fromJsonString } from '@bufbuild/protobuf';
import { type Directory, DirectorySchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { messageOf } from '../probes/outcome.ts';
import type { ReadFile } from '../setup/options.ts';

export interface DirectorySource {
  /** The newer of the file and the stream's copy. Rejects only while there has never been a usable one. */
  current(): Promise<Directory>;
  /** Takes a copy from the stream, unless it is unusable. */
  offer(directory: Directory): void;
}

function flawOf({ caPem, serverName, grpcPort, relayPort }: Directory): string | undefined {
  if (!caPem) return 'it has no caPem';
  if (!serverName) return 'it has no serverName';
  if (grpcPort < 1 || grpcPort > 65_535) return 'its grpcPort is not a port';
  if (relayPort > 65_535) return 'its relayPort is not a port';
  return undefined;
}

export function createDirectorySource(readFile: ReadFile): DirectorySource {
  let fromFile: Directory | undefined;
  let fromStream: Directory | undefined;
  return {
    async current() {
      try {
        const directory = fromJsonString(DirectorySchema, await readFile(), { ignoreUnknownFields: true });
        const flaw = flawOf(directory);
        if (flaw) throw new Error(flaw);
        fromFile = directory;
      } catch (error) {
        if (!fromFile) throw new Error(`cannot use the directory file: ${messageOf(error)}`);
      }
      return fromStream && fromStream.issuedAtMs > fromFile.issuedAtMs ? fromStream : fromFile;
    },
    offer(directory) {
      if (!flawOf(directory) && directory.issuedAtMs >= (fromStream?.issuedAtMs ?? 0)) fromStream = directory;
    },
  };
}
