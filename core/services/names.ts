// How a name may stand for a Service, or for one pod of a Service.
import { isUnder } from '../basics/names.ts';

export interface ServiceName {
  /** In HOSTNAME.SERVICE.NAMESPACE. */
  hostname?: string;
  name: string;
  namespace: string;
}

export function fullNameOf({ hostname, name, namespace }: ServiceName, domain: string): string {
  return `${hostname ? `${hostname}.` : ''}${name}.${namespace}.svc.${domain}`;
}

/** What the name can mean to an ordinary pod of that namespace, in the order of its search list. */
export function readingsOf(bare: string, absolute: boolean, namespace: string, domain: string): ServiceName[] {
  const zone = `svc.${domain}`;
  const searched = absolute ? [] : [`${bare}.${namespace}.${zone}`, `${bare}.${zone}`, `${bare}.${domain}`];
  return (isUnder(bare, domain) ? [bare] : searched).flatMap((full) => {
    const labels = full.endsWith(`.${zone}`) ? full.slice(0, -zone.length - 1).split('.') : [];
    const [itsNamespace, name, hostname, ...more] = labels.reverse();
    return itsNamespace && name && more.length === 0 ? [{ hostname, name, namespace: itsNamespace }] : [];
  });
}

/** The labels before `svc` or the cluster's domain. `marked` tells that it had one of them. */
export function leadingLabels(bare: string, domain: string): { labels: string[]; marked: boolean } {
  const inDomain = bare.endsWith(`.${domain}`);
  const labels = (inDomain ? bare.slice(0, -domain.length - 1) : bare).split('.');
  const at = labels.lastIndexOf('svc');
  // Outside names have a label "svc" too, as in api.svc.example.com.
  const marksCluster = at > 0 && (at === labels.length - 1 || labels[at + 1] === 'cluster');
  return { labels: marksCluster ? labels.slice(0, at) : labels, marked: inDomain || marksCluster };
}
