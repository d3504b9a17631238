import { isFromHere } from '../../cluster/origin.ts';
import { failedWith } from '../chain.ts';
import { attemptLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { usesHttp01 } from '../targets.ts';

export const proxyProtocolMismatch: Link = {
  code: 'proxy-protocol-mismatch',
  inspect(chain) {
    const attempt = failedWith(chain, 'proxy-protocol');
    return (
      attempt && {
        summary: isFromHere(chain.probe)
          ? `${chain.host.name} answers at ${attempt.fetch.address} only after a PROXY protocol line, which no ordinary client sends.`
          : `${chain.host.name} answers pods at ${attempt.fetch.address} only after a PROXY protocol line, which ${usesHttp01(chain.host) ? "neither they nor cert-manager's self check" : 'they do not'} send.`,
        evidence: [...attemptLines(chain, attempt), 'the same request after a PROXY line gets a response'],
        fix: isFromHere(chain.probe)
          ? 'Send clients through the load balancer that adds the line, or turn the PROXY protocol on or off on both sides alike.'
          : 'Send pods through the load balancer that adds the line (have its Service report a host name or ipMode: Proxy, so that kube-proxy takes no shortcut), or turn the PROXY protocol on or off on both sides alike.',
      }
    );
  },
};
