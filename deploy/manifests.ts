import { render } from './helm.ts';

const GENERATED = '# Rendered from deploy/chart by npm run generate:deploy. Change the chart, not this file.\n';

const INSTALL = `# Installs whydns: kubectl apply -f deploy/whydns.yaml
#
# The aggregator makes the Secret whydns-keys and the ConfigMaps whydns-directory and whydns-report when it runs.
# They are not in this file, nor is your whydns-config, so applying it again leaves them alone. No pod sets a UID,
# since OpenShift assigns one, and every pod opts out of service meshes, whose proxies would answer the probes.
#
`;

const MONITORING = `# Optional, for the Prometheus Operator: kubectl apply -f deploy/monitoring.yaml
# Add the labels by which your Prometheus selects these. Grafana's part is dashboards/configmaps.yaml.
#
`;

/** The files for those who use no Helm, by their names in this folder. */
export function renderManifests(): Record<string, string> {
  const monitoring = { serviceMonitor: { enabled: true }, prometheusRule: { enabled: true } };
  return {
    'whydns.yaml': INSTALL + GENERATED + render(),
    'monitoring.yaml': MONITORING + GENERATED + render(monitoring, ['service-monitor', 'prometheus-rule']),
  };
}
