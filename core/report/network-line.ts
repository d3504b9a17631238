import type { NetworkProfile } from '../topology/network.ts';

export function networkLine({ plugin, tunnel, needs, proxy, proxyMode }: NetworkProfile): string {
  const way = tunnel === 'none' ? 'no tunnel' : tunnel ? `${tunnel}${needs ? ` on ${needs}` : ''}` : 'tunnel unknown';
  const mode = proxyMode ? ` in ${proxyMode} mode` : proxy === 'kube-proxy' ? ', mode unknown' : '';
  return `Network plugin: ${plugin ? `${plugin}, ${way}` : 'unknown'}. Service proxy: ${proxy ?? 'unknown'}${mode}.`;
}
