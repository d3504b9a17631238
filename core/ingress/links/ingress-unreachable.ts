import { isFromHere } from '../../cluster/origin.ts';
import { failedWith } from '../chain.ts';
import { attemptLines, lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { looksLikeMissingHairpin } from '../reach.ts';
import { usesHttp01 } from '../targets.ts';

const OPEN_PORT =
  'Open port 80 on the load balancer, its firewall and the ingress controller: HTTP-01 always starts there.';
const OPEN_ANY =
  "Check that the load balancer and the ingress controller are running, and that the firewall admits the host's visitors.";
const HAIRPIN = "turn on hairpin NAT, or resolve the host to the ingress's own address inside the cluster";

export const ingressUnreachable: Link = {
  code: 'ingress-unreachable',
  inspect(chain) {
    const attempt = failedWith(chain, 'unreachable');
    if (!attempt) return undefined;
    const { address, hops, port443 } = attempt.fetch;
    const [first] = hops;
    const here = isFromHere(chain.probe);
    const http01 = usesHttp01(chain.host);
    const open = http01 ? OPEN_PORT : OPEN_ANY;
    const subject = `${here ? 'This machine' : 'Pods'} cannot reach ${http01 ? 'port 80 of ' : ''}${chain.host.name} at ${address}`;
    const evidence = [...lookupLines(chain), ...attemptLines(chain, attempt)];
    if (!first) {
      return {
        summary: `${subject}: it is a loopback, link-local or metadata address.`,
        evidence,
        fix: "Point the host's record at its ingress.",
      };
    }
    if (port443) evidence.push(`port 443 there: ${port443 === 'answered' ? 'open' : port443}`);

    // Any packet back from that address shows that the way there and back exists.
    if (first.ending === 'refused' || first.connected || port443 === 'answered' || port443 === 'refused') {
      return {
        summary: `${subject}: the address answers, but ${first.connected ? 'drops the connection' : http01 ? 'the port is closed' : 'takes no connection for HTTP or HTTPS'}.`,
        evidence,
        fix: open,
      };
    }
    if (here) {
      return {
        summary: `${subject}: nothing comes back, so the host is down or a firewall at either end is in the way.`,
        evidence,
        fix: `Try the host from another network, as this one may lack a way out or hairpin NAT. If it fails there too: ${open}`,
      };
    }
    if (looksLikeMissingHairpin(chain, attempt)) {
      return {
        // Only cert-manager's self check has to take that way.
        info: !http01,
        askNode: { connect: address },
        summary: `${subject}, though the private address behind it serves the host: most likely hairpin NAT is missing, or else the record is wrong.`,
        evidence,
        fix: `Try the host from outside. If it works there, ${HAIRPIN}; if not, correct the record or the port forwarding.`,
      };
    }
    if (!http01) {
      return {
        info: true,
        summary: `${subject}: nothing comes back. An allow-list or missing hairpin NAT does that to a host that works, so whydns cannot tell whether it is served.`,
        evidence,
        fix: `Try the host from where its visitors are. If it works there, nothing needs doing. If not: ${open}`,
      };
    }
    return {
      askNode: { connect: address },
      summary: `${subject}: either a firewall closes the port, or hairpin NAT is missing. From inside the two look alike.`,
      evidence,
      fix: `Try the host from outside. If it works there, ${HAIRPIN}, and check the pods' egress rules. If not: ${OPEN_PORT}`,
    };
  },
};
