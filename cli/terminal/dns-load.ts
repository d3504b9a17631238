import type { ReplicaLoad } from '../../core/report/dns-load.ts';
import { loadWords } from '../../core/report/dns-load-words.ts';
import { hanging, type Paint } from './terminal.ts';

const REPLICAS_SHOWN = 6;

export function dnsLoadLines(replicas: ReplicaLoad[] | undefined, paint: Paint): string[] {
  if (!replicas?.length) return [];
  const lines = replicas
    .slice(0, REPLICAS_SHOWN)
    .flatMap((each) => hanging('  - ', `${each.name}${each.node ? ` on ${each.node}` : ''}: ${loadWords(each)}`));
  const title = replicas.length > REPLICAS_SHOWN ? `The ${REPLICAS_SHOWN} busiest DNS replicas:` : 'DNS replicas:';
  return ['', paint(title, 'bold'), ...lines];
}
