import { connect, type Socket } from 'node:net';
import { type Close, LOOPBACK, listenOnLoopback, serve } from './loopback.ts';

type Pair = [caller: Socket, onward: Socket];

export interface Gate {
  port: number;
  /** Applies a change in `isCut` to the open connections. */
  refresh(): void;
  close: Close;
}

/**
 * A TCP pipe that a cut can silence. As on a real network, neither bytes nor a close get across meanwhile, so
 * each end must notice by itself; what an end has not given up on by the time of healing carries on.
 */
export async function openGate(targetPort: () => number, isCut: () => boolean): Promise<Gate> {
  const pairs = new Set<Pair>();
  let cut = isCut();

  function join(caller: Socket, onward: Socket): void {
    if (caller.destroyed) onward.destroySoon();
    else if (onward.destroyed) caller.destroySoon();
    else caller.pipe(onward).pipe(caller);
  }

  const { server, port } = await listenOnLoopback();
  const closeServer = serve(server, (caller) => {
    const onward = connect({ host: LOOPBACK, port: targetPort(), noDelay: true });
    const pair: Pair = [caller, onward];
    pairs.add(pair);
    onward.on('error', () => onward.destroy());
    for (const end of pair) {
      end.on('close', () => {
        if (caller.destroyed && onward.destroyed) pairs.delete(pair);
        else if (!cut) join(caller, onward);
      });
    }
    if (!cut) join(caller, onward);
  });

  return {
    port,
    refresh() {
      if (cut === isCut()) return;
      cut = !cut;
      for (const pair of pairs) {
        if (cut) for (const end of pair) end.unpipe();
        else join(...pair);
      }
    },
    close() {
      closeServer();
      for (const [, onward] of pairs) onward.destroy();
    },
  };
}
