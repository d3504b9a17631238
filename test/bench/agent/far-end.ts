// The aggregator as a relay's callers see it. It answers simulated agents itself, and passes the real one on to the
// port that is its argument.
import { type AddressInfo, connect, createServer } from 'node:net';
import { FILL, open, PING } from './relayed.ts';
import { LOOPBACK } from './rig.ts';

/** As the aggregator's. */
const BACKLOG = 64;

const server = createServer({ noDelay: true }, (socket) => {
  socket.on('error', () => {});
  socket.once('data', (first: Buffer) => {
    socket.pause().unshift(first);
    if (first[1] === FILL[1]) return open(socket.resume(), false, () => socket.on('data', () => socket.write(PING)));
    const onward = connect({ host: LOOPBACK, port: Number(process.argv[2]), noDelay: true }).on('error', () => {});
    socket.pipe(onward).pipe(socket);
  });
});
server.listen(0, LOOPBACK, BACKLOG, () => process.send?.((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
