// Commands that several causes share. Each is given only where all its values are known.
import { command } from '../basics/shell.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { NetworkWorkload } from '../cluster/network-facts.ts';
import type { Statement } from '../cluster/statement.ts';
import { networkOf } from '../topology/network.ts';
import type { Topology } from '../topology/topology.ts';

export interface Context {
  inventory: Inventory;
  topology: Topology;
  statement: Statement;
}

export type Builder = (context: Context) => string[];

const OBJECTS_DESCRIBED = 3;

/** Of the first node that a finding blames. */
function onNode(build: (node: string, context: Context) => string[]): Builder {
  return (context) => {
    const [node] = context.statement.nodes ?? [];
    return node ? build(node, context) : [];
  };
}

export const nodePods = onNode((node) => [command`kubectl get pods -A -o wide --field-selector spec.nodeName=${node}`]);
export const describeNode = onNode((node) => [command`kubectl describe node ${node}`]);
export const sweepNode = onNode((node) => [command`whydns sweep --node ${node}`]);
export const listNodes: Builder = () => [command`kubectl get nodes -o wide`];

function workloadLog(workload: NetworkWorkload | undefined, node: string, context: Context): string[] {
  const pod = workload?.pods?.find((each) => each.node === node);
  if (workload && pod) return [command`kubectl -n ${workload.namespace} logs ${pod.name} --all-containers --tail=50`];
  if (!workload?.selector) return nodePods(context);
  const { namespace, selector } = workload;
  return [command`kubectl -n ${namespace} get pods -o wide -l ${selector} --field-selector spec.nodeName=${node}`];
}

/** Only a DaemonSet's pod is made anew. Deleting a static pod's mirror restarts nothing. */
function workloadRestart(workload: NetworkWorkload | undefined, node: string): string[] {
  if (!workload?.selector) return [];
  const { namespace, selector } = workload;
  return [command`kubectl -n ${namespace} delete pod -l ${selector} --field-selector spec.nodeName=${node}`];
}

export const pluginLog = onNode((node, it) => workloadLog(networkOf(it.inventory).pluginWorkload, node, it));
export const proxyLog = onNode((node, it) => workloadLog(networkOf(it.inventory).proxyWorkload, node, it));
export const restartPlugin = onNode((node, it) => workloadRestart(networkOf(it.inventory).pluginWorkload, node));
export const restartProxy = onNode((node, it) => workloadRestart(networkOf(it.inventory).proxyWorkload, node));

function ofDns(build: (namespace: string, selector: string, name: string) => string): Builder {
  return ({ topology: { dns } }) => {
    const labels = Object.entries(dns.service?.selector ?? {}).map((pair) => pair.join('='));
    return dns.service && labels.length > 0 ? [build(dns.service.namespace, labels.join(), dns.service.name)] : [];
  };
}

export const dnsPods = ofDns((namespace, selector) => command`kubectl -n ${namespace} get pods -o wide -l ${selector}`);
export const dnsLog = ofDns(
  (namespace, selector) => command`kubectl -n ${namespace} logs -l ${selector} --prefix --tail=30`,
);
export const dnsService = ofDns((namespace, _, name) => command`kubectl -n ${namespace} describe service ${name}`);
export const dnsPolicies = ofDns((namespace) => command`kubectl -n ${namespace} get networkpolicies`);

export const corefile: Builder = ({ inventory }) => {
  const pod = inventory.dnsPods.find(({ corefileIn }) => corefileIn);
  return pod ? [command`kubectl -n ${pod.namespace} get configmap ${pod.corefileIn} -o yaml`] : [];
};

export const ownPods: Builder = ({ inventory }) => [command`kubectl -n ${inventory.namespace} get pods -o wide`];
export const ownConfig: Builder = ({ inventory }) => [
  command`kubectl -n ${inventory.namespace} get configmap whydns-config -o yaml`,
];

export const renewCommand = ({ namespace, name }: { namespace: string; name: string }): string =>
  command`cmctl renew -n ${namespace} ${name}`;

/** The group tells a kind from another of the same name, as Gateways and Certificates have. */
export const describeObjects: Builder = ({ statement }) =>
  (statement.tenant?.objects ?? []).slice(0, OBJECTS_DESCRIBED).map(({ kind, apiVersion, namespace, name }) => {
    const type = [kind.toLowerCase(), ...apiVersion.split('/').slice(0, -1)].join('.');
    return command`kubectl -n ${namespace} describe ${type} ${name}`;
  });

/** A renewal counts against the CA's limits, so it is offered only where the fix advises it. */
export const advisedRenewal: Builder = ({ statement: { tenant, fix } }) =>
  (tenant?.objects ?? [])
    .filter(({ kind }) => kind === 'Certificate')
    .map(renewCommand)
    .filter((renewal) => fix.endsWith(renewal));
