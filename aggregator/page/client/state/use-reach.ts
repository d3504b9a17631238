// Tries one path.
import { useState } from 'preact/hooks';
import type { Reach } from '../../../../core/reach/model/result.ts';
import { post, Refusal } from './api.ts';

export interface ReachQuestion {
  target: string;
  namespace?: string;
  node?: string;
  udp: boolean;
}

export type Reaching =
  { kind: 'idle' } | { kind: 'running' } | { kind: 'done'; reach: Reach } | { kind: 'failed'; reason: string };

export function useReach(): { reaching: Reaching; start(question: ReachQuestion): void } {
  const [reaching, setReaching] = useState<Reaching>({ kind: 'idle' });

  async function run(question: ReachQuestion): Promise<void> {
    setReaching({ kind: 'running' });
    try {
      setReaching({ kind: 'done', reach: await post<Reach>('reach', question) });
    } catch (error) {
      const reason =
        error instanceof Refusal ? error.message.replace(/^target: /, '') : 'The aggregator did not answer.';
      setReaching({ kind: 'failed', reason });
    }
  }

  return { reaching, start: (question) => void run(question) };
}
