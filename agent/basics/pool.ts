export interface Pool {
  /** False where the queue is full. The job must not reject. */
  submit(job: () => Promise<void>): boolean;
}

/** Runs jobs in order, a bounded number at a time. */
export function createPool(concurrency: number, maxQueued: number): Pool {
  const queue: (() => Promise<void>)[] = [];
  let workers = 0;

  async function work(): Promise<void> {
    workers++;
    for (let job = queue.shift(); job; job = queue.shift()) await job();
    workers--;
  }

  return {
    submit(job) {
      if (queue.length >= maxQueued) return false;
      queue.push(job);
      if (workers < concurrency) void work();
      return true;
    },
  };
}
