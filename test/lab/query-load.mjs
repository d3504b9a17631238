// Sends DNS queries in batches, ten times a second, and ignores the replies. A name that begins with a dot gets a new label each time.
import { createSocket } from 'node:dgram';
import packet from 'dns-packet';

const [server, name, perSecond] = process.argv.slice(2);
const socket = createSocket('udp4');
let sent = 0;
setInterval(() => {
  for (let left = perSecond / 10; left > 0; left--) {
    const questions = [{ type: 'A', name: name.startsWith('.') ? `q${process.pid}-${sent}${name}` : name }];
    socket.send(packet.encode({ id: sent++ % 65_536, flags: packet.RECURSION_DESIRED, questions }), 53, server);
  }
}, 100);
