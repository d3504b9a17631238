// The least that Node.js can spend on a plan: as many UDP queries a round, each from a fresh socket, and nothing else.
const { createSocket } = require('node:dgram');

const [port, perRound, roundMs] = process.argv.slice(2).map(Number);
// Asks for the A record of the name "a".
const QUERY = Buffer.from('12340100000100000000000001610000010001', 'hex');

function ask(left) {
  const socket = createSocket({
    type: 'udp4',
    lookup: (literal, _options, done) => process.nextTick(done, null, literal, 4),
  });
  socket.connect(port, '127.0.0.1', () => socket.send(QUERY));
  socket.on('message', () => {
    socket.close();
    if (left > 1) ask(left - 1);
  });
}

setInterval(ask, roundMs, perRound);
