import { distinct } from '../collections.ts';
import { isIpAddress } from '../names.ts';
import type { DnsServer } from '../plan/probe.ts';
import { memberAt } from '../plan/topology.ts';
import type { View } from './view.ts';

/** What follows `forward .` in the server block for the root zone. */
export function forwardTargets(corefile: string): string[] {
  let depth = 0;
  let inRootBlock = false;
  for (const line of corefile.split('\n')) {
    const words = line.replace(/#.*/, '').trim().split(/\s+/);
    if (depth === 0) inRootBlock = words.some((word) => /^(dns:\/\/)?\.(:\d+)?$/.test(word));
    else if (inRootBlock && words[0] === 'forward' && words[1] === '.')
      return words.slice(2).filter((word) => word !== '{');
    depth += words.filter((word) => word === '{').length - words.filter((word) => word === '}').length;
  }
  return [];
}

/** The addresses that a replica forwards outside names to, where its Corefile can be read. */
export function upstreamsOf({ inventory, topology }: View, replica: DnsServer): string[] {
  const corefile = inventory.dnsPods.find(({ name }) => name === replica.pod)?.corefile ?? '';
  return distinct(
    forwardTargets(corefile).flatMap((target) => {
      // With dnsPolicy Default, the replica has the same file as the host agent beside it.
      if (target === '/etc/resolv.conf') return memberAt(topology, replica.node, 'host')?.resolver?.nameservers ?? [];
      const bare = target.replace(/^\w+:\/\//, '');
      const address = isIpAddress(bare) ? bare : bare.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
      return isIpAddress(address) ? [address] : [];
    }),
  );
}
