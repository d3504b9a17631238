# Another program takes the echo and relay ports while one node's host agent is being replaced.
. "$HERE/own-pods.sh"
SQUATTER='
  const listen = (port) => net.createServer((socket) => socket.on("error", () => {}))
    .on("error", () => setTimeout(listen, 20, port)).listen(port);
  const bind = (socket = dgram.createSocket("udp4")) => socket
    .on("error", () => { socket.close(); setTimeout(bind, 20); }).bind(9853);
  listen(9853); listen(9854); bind();'
stage() {
  keep_running "$node" "node -e '$SQUATTER'"
  # It must be waiting by the time that the old agent lets go.
  sleep 2
  replace_pod whydns "$HOST_AGENTS" "$node"
}
heal() { stop_running "$node"; }
symptom() { [[ $(lab on "$node" ss -Hlun 'sport = :9853') == *0.0.0.0:9853* ]]; }
