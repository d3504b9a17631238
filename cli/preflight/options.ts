import type { ClusterOptions } from '../kube/options.ts';

export interface SecretName {
  namespace: string;
  name: string;
}

export interface PreflightOptions extends ClusterOptions {
  output: 'text' | 'json' | 'junit';
  nodeSelector?: string;
  peers?: number;
  agentImage?: string;
  aggregatorImage?: string;
  pullSecret?: SecretName[];
  hostAgents: boolean;
  /** In milliseconds. */
  timeout: number;
  keep?: boolean;
}
