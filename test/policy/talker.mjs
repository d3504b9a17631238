// Answers on the ports that it is given. For each line of input, it tries those flows at once and prints which got a reply.
import { createSocket } from 'node:dgram';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';

const [address, ...ports] = process.argv.slice(2);
for (const port of ports.map(Number)) {
  createServer((socket) => socket.on('error', () => {}).end()).listen(port, address);
  const udp = createSocket('udp4', (message, from) => udp.send(message, from.port, from.address));
  udp.bind(port, address);
}

function attempt({ address, port, protocol }, waitMs) {
  return new Promise((resolve) => {
    const socket = protocol === 'TCP' ? connect(port, address) : createSocket('udp4');
    const timer = setTimeout(() => end(false), waitMs);
    function end(replied) {
      clearTimeout(timer);
      if (protocol === 'TCP') socket.destroy();
      else socket.close();
      resolve(replied);
    }
    socket.once(protocol === 'TCP' ? 'connect' : 'message', () => end(true));
    if (protocol === 'UDP') socket.send('?', port, address);
  });
}

console.log('[]');
for await (const line of createInterface({ input: process.stdin })) {
  const { flows, waitMs } = JSON.parse(line);
  console.log(JSON.stringify(await Promise.all(flows.map((flow) => attempt(flow, waitMs)))));
}
process.exit();
