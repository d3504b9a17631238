// Is anything ready behind the Service?

import { count } from '../../basics/words.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import { noEndpoints } from '../../services/no-endpoints.ts';
import { labelOf, NO_ENDPOINTS } from '../../services/statement.ts';
import { isProxied } from '../model/measurement.ts';
import type { HopJudge } from '../model/result.ts';
import { unchecked, unreadPods } from '../model/unchecked.ts';

const BASIS = { name: 'endpoints', basis: 'derived', from: 'the EndpointSlices' } as const;

export const endpointsHop: HopJudge = (path) => {
  const { measurement, facts } = path;
  const { destination, backends, caller } = measurement;
  if (!destination?.service) return undefined;
  const { service, servicePort, way, backendCount } = destination;
  if (isProxied(way) && !servicePort) return undefined;

  if (backendCount > 0) {
    const unready = service.endpoints.filter(({ ready }) => !ready).length;
    const summary = `${count(backendCount, 'endpoint')} can take the traffic${unready > 0 ? `, and ${unready} ${unready === 1 ? 'is' : 'are'} not ready` : ''}`;
    const sampled = `The Service has ${backendCount}, so whydns tried a sample of ${backends.length}, spread over their nodes.`;
    return {
      hop: { ...BASIS, state: 'ok', summary },
      notChecked:
        backends.length < backendCount ? [unchecked(count(backendCount - backends.length, 'backend'), sampled)] : [],
    };
  }

  const pods = facts?.pods;
  const statement = noEndpoints({
    service,
    port: servicePort,
    node: way === 'cluster-ip' ? caller.node : undefined,
    pods,
  });
  if (!statement)
    return {
      hop: {
        ...BASIS,
        state: 'unknown',
        summary: `DNS gives an address that is no endpoint of ${labelOf(service)} any more`,
      },
    };

  return {
    hop: { ...BASIS, state: 'broken', summary: `no endpoint of ${labelOf(service)} can take the traffic` },
    findings: [oneOffFinding(NO_ENDPOINTS, statement, measurement)],
    notChecked: pods ? [] : [unreadPods(`the pods in ${service.namespace}`, path)],
  };
};
