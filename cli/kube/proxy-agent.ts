// Connects to the API server through a proxy, for plain requests and WebSockets alike.
import type { ClientRequest, Agent as HttpAgent } from 'node:http';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, checkServerIdentity, rootCertificates } from 'node:tls';
import { Agent, type AgentConnectOpts } from 'agent-base';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';

type Options = AgentConnectOpts & Pick<ConnectionOptions, 'ca' | 'rejectUnauthorized' | 'checkServerIdentity'>;

/** Where the server is an IP address, the libraries would check its certificate against the proxy's name. */
function checkingTheServer(options: Options): Options {
  const name = (options.secureEndpoint && options.servername) || (options.host ?? '');
  const check = options.checkServerIdentity ?? checkServerIdentity;
  return { ...options, checkServerIdentity: (_, certificate) => check(name, certificate) };
}

export class ProxyAgent extends Agent {
  readonly #proxy: URL;

  constructor(proxy: URL) {
    super();
    this.#proxy = proxy;
  }

  async connect(request: ClientRequest, options: Options): Promise<Duplex | HttpAgent> {
    if (this.#proxy.protocol.startsWith('socks')) {
      // As with kubectl, the proxy resolves the name, which may be known only behind it.
      const url = this.#proxy.href.replace(/^socks5:/, 'socks5h:');
      return new SocksProxyAgent(url).connect(request, checkingTheServer(options));
    }
    // kubectl trusts the cluster's CA for an https proxy too.
    const { ca, rejectUnauthorized = true } = options;
    const trust = { ca: ca && [ca, rootCertificates].flat(), rejectUnauthorized };
    if (!options.secureEndpoint && !request.hasHeader('upgrade')) return new HttpProxyAgent(this.#proxy, trust);

    let status = 0;
    request.once('proxyConnect', ({ statusCode }) => {
      status = statusCode;
    });
    const socket = await new HttpsProxyAgent(this.#proxy, trust).connect(request, checkingTheServer(options));
    // The library would pass the proxy's refusal off as the API server's answer.
    if (status !== 200) throw new Error(`the proxy refused the connection with HTTP ${status}`);
    return socket;
  }
}
