// The Service that someone probably meant, where the name matches none.
import { parse } from 'tldts';
import { isTypo, slipsBetween } from '../basics/typos.ts';
import { list } from '../basics/words.ts';
import type { ServiceInfo } from '../cluster/inventory.ts';
import { fullNameOf, leadingLabels, type ServiceName } from './names.ts';
import { labelOf } from './statement.ts';

export interface NearMiss {
  /** One sentence. */
  says: string;
  /** The name to use. */
  use: string;
}

export interface Asked {
  bare: string;
  /** The caller's. A sweep has none. */
  namespace?: string;
  domain: string;
  services: ServiceInfo[];
}

const shortNameOf = ({ hostname, name, namespace }: ServiceName): string =>
  `${hostname ? `${hostname}.` : ''}${name}.${namespace}`;

function closest(services: ServiceInfo[], slips: (service: ServiceInfo) => number): ServiceInfo[] {
  return services.toSorted((a, b) => slips(a) - slips(b));
}

/** Such as orders-svc for orders. */
const sharesWords = (a: string, b: string): boolean =>
  [a, b].some((one, index) => `-${one}-`.includes(`-${index === 0 ? b : a}-`));

function nearService({ services, namespace: own, bare, domain }: Asked, wanted: ServiceName): NearMiss | undefined {
  const { name, namespace } = wanted;
  const neighbours = services.filter((each) => each.namespace === namespace);
  if (neighbours.some((each) => each.name === name))
    return {
      says: `The Service ${labelOf(wanted)} exists, but this is not a form of its name.`,
      use: fullNameOf(wanted, domain),
    };
  const namesakes = closest(
    services.filter((each) => each.name === name),
    (each) => (each.namespace === own ? -1 : slipsBetween(each.namespace, namespace)),
  );
  // api.io is no slip for the Service api of any namespace at all.
  const meant =
    parse(bare).isIcann && bare.includes('.') && neighbours.length === 0 && !leadingLabels(bare, domain).marked
      ? namesakes.filter((each) => isTypo(each.namespace, namespace))
      : namesakes;
  const [typo] = closest(
    neighbours.filter((each) => isTypo(each.name, name) || sharesWords(each.name, name)),
    (each) => slipsBetween(each.name, name),
  );
  const similar = typo && `The namespace ${namespace} has a Service with a similar name, ${typo.name}.`;
  if (meant[0]) {
    const places = `${meant.length > 1 ? 'namespaces' : 'namespace'} ${list(meant.map((each) => each.namespace))}`;
    const says = `A Service named ${name} is in the ${places}.${similar ? ` ${similar}` : ''}`;
    return { says, use: shortNameOf({ ...meant[0], hostname: wanted.hostname }) };
  }
  return typo && similar ? { says: similar, use: shortNameOf({ ...typo, hostname: wanted.hostname }) } : undefined;
}

/** A StatefulSet's pod is named under the Service of its serviceName, and under no other. */
function nearPod({ services }: Asked, hostname: string, namespaces: (string | undefined)[]): NearMiss | undefined {
  const owners = services.filter(({ endpoints }) => endpoints.some((each) => each.hostname === hostname));
  const owner = owners.find(({ namespace }) => namespaces.includes(namespace)) ?? owners[0];
  return (
    owner && {
      says: `The pod ${hostname} has its name under the Service ${labelOf(owner)}, as its subdomain or its StatefulSet's serviceName says.`,
      use: shortNameOf({ ...owner, hostname }),
    }
  );
}

export interface Miss {
  /** How the name was most likely meant. */
  wanted: ServiceName;
  near?: NearMiss;
  /** The name is also one that someone could register. */
  mayBePublic: boolean;
  /** Its form shows that it is meant for the cluster. */
  marked: boolean;
}

/** Undefined where nothing suggests that the name is meant for a Service. */
export function missOf(asked: Asked): Miss | undefined {
  const { bare, domain, services, namespace: own } = asked;
  const { labels, marked } = leadingLabels(bare, domain);
  const [first = '', second, third, ...more] = labels;
  if (more.length > 0 || first.startsWith('_') || (marked && third === 'pod')) return undefined;
  const isNamespace = (label: string | undefined): boolean => services.some(({ namespace }) => namespace === label);
  const mayBePublic = !marked && second !== undefined && parse(bare).isIcann === true;
  const hasOrdinal = /-\d+$/.test(first);

  const isPodOfOwn =
    second !== undefined &&
    third === undefined &&
    own !== undefined &&
    !isNamespace(second) &&
    !marked &&
    (hasOrdinal || services.some((each) => each.namespace === own && each.name === second));
  const wanted: ServiceName =
    second && (third || isPodOfOwn)
      ? { hostname: first, name: second, namespace: third ?? own ?? '' }
      : { name: first, namespace: second ?? own ?? '' };

  const inCluster = marked || second === undefined || isNamespace(third ?? second);
  // Three labels are as a rule an outside name, such as www.example.dev beside a namespace called dev.
  if (third && !marked && !(inCluster && (hasOrdinal || services.some((each) => each.name === second))))
    return undefined;
  const pod = inCluster || !mayBePublic ? nearPod(asked, first, [wanted.namespace, own]) : undefined;
  const near = pod ?? (isPodOfOwn && mayBePublic ? undefined : nearService(asked, wanted));
  return inCluster || near || (isPodOfOwn && !mayBePublic) ? { wanted, near, mayBePublic, marked } : undefined;
}
