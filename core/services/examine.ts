// Gathers what is wrong with the Services that someone asked about.
import { isIpAddress } from '../basics/names.ts';
import { lookUpTarget, type Resolver, type TargetState } from './external-name.ts';
import type { ServiceFacts } from './facts.ts';
import { noEndpoints } from './no-endpoints.ts';

/** Two queries each, which one agent runs at once. */
export const MAX_TARGET_LOOKUPS = 50;

/** A Service that has no endpoint, or an ExternalName whose target is not known to resolve. */
export interface SuspectService {
  service: ServiceFacts;
  target?: TargetState;
}

export async function examineServices(services: ServiceFacts[], resolver?: Resolver): Promise<SuspectService[]> {
  let lookups = 0;
  const examined = services.map(async (service): Promise<SuspectService[]> => {
    const { externalName } = service;
    if (externalName === undefined) return noEndpoints({ service }) ? [{ service }] : [];
    if (isIpAddress(externalName)) return [{ service, target: 'absent' }];
    const target = resolver && lookups++ < MAX_TARGET_LOOKUPS ? await lookUpTarget(resolver, externalName) : 'unknown';
    return target === 'resolves' ? [] : [{ service, target }];
  });
  return (await Promise.all(examined)).flat();
}
