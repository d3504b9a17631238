import type { Socket } from 'node:net';

/** How a stream's message tells its own length. Lengths have 16 bits, which bounds what is buffered. */
export interface Framing {
  headerBytes: number;
  /** With the header. */
  frameBytes(header: Buffer): number;
}

/** Calls back once, with the socket's first whole frame, however it was split. Later bytes are discarded. */
export function readFrame(socket: Socket, framing: Framing, onFrame: (frame: Buffer) => void): void {
  const chunks: Buffer[] = [];
  let receivedBytes = 0;
  let frameBytes: number | undefined;
  socket.on('data', function onData(chunk: Buffer): void {
    chunks.push(chunk);
    receivedBytes += chunk.length;
    if (receivedBytes < framing.headerBytes) return;
    frameBytes ??= framing.frameBytes(Buffer.concat(chunks, framing.headerBytes));
    if (receivedBytes < frameBytes) return;
    socket.off('data', onData);
    onFrame(Buffer.concat(chunks, frameBytes));
  });
}
