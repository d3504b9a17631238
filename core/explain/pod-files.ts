// The resolv.conf and hosts file that a kubelet would write for a pod, from those that it wrote for the agents.
import { distinct } from '../basics/collections.ts';
import type { Network } from '../cluster/inventory.ts';
import { parseResolvConf } from '../resolvers/resolv-conf.ts';
import { type ExplainRequest, MAX_NAMESERVERS, MAX_SEARCHES } from './request.ts';

const MAX_SEARCH_CHARACTERS = 2048;

type Pod = Pick<ExplainRequest, 'namespace' | 'hostNetwork' | 'dnsPolicy' | 'dnsConfig'>;

/** The agent whose file the pod's starts from: the pod agent has ClusterFirst, and the host agent Default. */
export function templateOf({ dnsPolicy, hostNetwork }: Pod): Network | undefined {
  if (dnsPolicy === 'None') return undefined;
  return dnsPolicy === 'Default' || (dnsPolicy === 'ClusterFirst' && hostNetwork) ? 'host' : 'pod';
}

function optionsOf(resolvConf: string): string[] {
  return resolvConf.split('\n').flatMap((line) => {
    const [keyword, ...words] = line.trim().split(/\s+/);
    return keyword === 'options' ? words : [];
  });
}

/** A later option replaces an earlier one of its name. */
function mergeOptions(options: string[]): string[] {
  return [...new Map(options.map((option) => [option.split(':')[0], option])).values()];
}

function fitSearches(searches: string[]): string[] {
  const kept = searches.slice(0, MAX_SEARCHES);
  while (kept.join(' ').length > MAX_SEARCH_CHARACTERS) kept.pop();
  return kept;
}

/** `template` is the file of the agent that `templateOf` names, and empty where it names none. */
export function podResolvConf(pod: Pod, template: string, agentNamespace: string): { text: string; cut: string[] } {
  const { namespace, dnsConfig } = pod;
  const base = parseResolvConf(template, 'glibc');
  const agentPrefix = `${agentNamespace}.svc.`;
  const inherited = base.search.map((suffix, index) =>
    index === 0 && templateOf(pod) === 'pod' && suffix.startsWith(agentPrefix)
      ? `${namespace}.svc.${suffix.slice(agentPrefix.length)}`
      : suffix,
  );
  // The parser fills in loopback for a file with no nameserver; the kubelet does not.
  const servers = distinct([...(/^nameserver\s/m.test(template) ? base.nameservers : []), ...dnsConfig.nameservers]);
  const searches = distinct([...inherited, ...dnsConfig.searches]);
  const fitted = fitSearches(searches);
  const options = mergeOptions([
    ...optionsOf(template),
    ...dnsConfig.options.map(({ name, value }) => (value ? `${name}:${value}` : name)),
  ]);
  const lines = [
    ...(fitted.length > 0 ? [`search ${fitted.join(' ')}`] : []),
    ...servers.slice(0, MAX_NAMESERVERS).map((server) => `nameserver ${server}`),
    ...(options.length > 0 ? [`options ${options.join(' ')}`] : []),
  ];
  return {
    text: lines.map((line) => `${line}\n`).join(''),
    cut: [...servers.slice(MAX_NAMESERVERS), ...searches.slice(fitted.length)],
  };
}

/** `agentAddresses` are those of a pod agent, whose file names it; no other pod's does. */
export function podHostsFile(
  template: string,
  agentAddresses: string[],
  aliases: ExplainRequest['hostAliases'],
): string {
  const shared = template.split('\n').filter((line) => !agentAddresses.includes(line.trim().split(/\s/)[0] ?? ''));
  return [...shared, ...aliases.map(({ ip, hostnames }) => [ip, ...hostnames].join('\t'))].join('\n');
}
