// Does the Service have that port?

import { list } from '../../basics/words.ts';
import type { Statement } from '../../cluster/statement.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import type { ServiceFacts, ServicePortFacts } from '../../services/facts.ts';
import { aboutService, labelOf } from '../../services/statement.ts';
import { PORT_UNKNOWN } from '../model/codes.ts';
import { isProxied, type Protocol } from '../model/measurement.ts';
import type { HopJudge } from '../model/result.ts';

const PORTS_LISTED = 16;
const BASIS = { name: 'service', basis: 'derived', from: 'the Service' } as const;

function portWords({ name, port, protocol, targetPort, nodePort }: ServicePortFacts): string {
  return `${port}/${protocol}${name ? ` (${name})` : ''} has targetPort ${targetPort}${nodePort ? ` and nodePort ${nodePort}` : ''}`;
}

/** What the caller probably meant, and what to do about it. */
function nearMiss(service: ServiceFacts, port: number, protocol: Protocol): { hint: string; advice: string } {
  const { ports, endpoints } = service;
  const leadsTo = ({ name, targetPort }: ServicePortFacts): boolean =>
    targetPort === port || endpoints.some((each) => each.ports.some((own) => own.name === name && own.port === port));
  const same = ports.filter((each) => each.protocol === protocol);
  const front = same.find(leadsTo);
  if (front)
    return {
      hint: ` ${port} is the targetPort of its port ${front.port}, and only the pods listen there.`,
      advice: `Connect to port ${front.port}`,
    };
  const published = same.find(({ nodePort }) => nodePort === port);
  if (published)
    return {
      hint: ` ${port} is the nodePort of its port ${published.port}, and works only on a node's address.`,
      advice: `Connect to port ${published.port}`,
    };
  const other = ports.find((each) => each.port === port);
  if (other) return { hint: ` Its port ${port} is for ${other.protocol}.`, advice: `Connect over ${other.protocol}` };
  return {
    hint: '',
    advice: same.length > 1 ? 'Connect to one of its ports' : `Connect to port ${(same[0] ?? ports[0])?.port}`,
  };
}

function portUnknown(service: ServiceFacts, port: number, protocol: Protocol): Statement {
  const { hint, advice } = nearMiss(service, port, protocol);
  const name = labelOf(service);
  const has = list(service.ports.map((each) => `${each.port}/${each.protocol}`));
  return aboutService(service, {
    summary: `The Service ${name} has no port ${port}/${protocol}. It has ${has}.${hint}`,
    evidence: service.ports.slice(0, PORTS_LISTED).map((each) => `port ${portWords(each)}`),
    fix: `${advice}, or add port ${port} with protocol ${protocol} to spec.ports of the Service ${name}.`,
  });
}

export const serviceHop: HopJudge = ({ measurement }) => {
  const { service, servicePort, port, way } = measurement.destination ?? {};
  if (!service || !way || port === undefined) return undefined;
  const name = labelOf(service);
  if (!isProxied(way))
    return {
      hop: {
        ...BASIS,
        state: 'ok',
        summary: `${name} is headless, so the caller connects straight to port ${port} of a pod`,
      },
    };
  if (servicePort) return { hop: { ...BASIS, state: 'ok', summary: `in ${name}, port ${portWords(servicePort)}` } };
  const { protocol } = measurement;
  return {
    hop: { ...BASIS, state: 'broken', summary: `the Service ${name} has no port ${port}/${protocol}` },
    findings: [oneOffFinding(PORT_UNKNOWN, portUnknown(service, port, protocol), measurement)],
  };
};
