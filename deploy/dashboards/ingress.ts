import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import { causes, frame, history, labelVariable, row, status, successByNode } from './frame.ts';
import { graph, labelTable } from './panels.ts';
import { bySeverity, failures } from './queries.ts';

const COLUMNS = ['code', 'severity', 'namespace', 'name'];
const PICKED = 'scope="tenant", namespace=~"$namespace"';

const ofHost = (metric: string): string => `min by (namespace, name) (${metric}{namespace=~"$namespace"})`;
const SECONDS_LEFT = `(${ofHost('whydns_certificate_expiry_timestamp_seconds')} - time())`;

export function ingressDashboard(): Dashboard {
  return (
    frame('ingress', 'Ingress and ACME')
      .withVariable(labelVariable('namespace', '{__name__=~"whydns_finding|whydns_certificate_lifetime_seconds"}'))
      // A host that fails through a fault of the cluster has no finding of its own.
      .withPanel(causes('cluster|tenant'))
      .withPanel(
        labelTable(
          {
            title: 'Broken hosts',
            description: 'Each with the first broken link of its chain.',
            expr: bySeverity(COLUMNS, 'whydns_finding', PICKED),
          },
          COLUMNS,
        ),
      )
      .withPanel(status())
      .withPanel(history('tenant'))
      .withRow(row('Hosts'))
      .withPanel(
        graph(
          {
            title: 'Hosts by first broken link',
            description:
              'By the last probe of each host in the cluster. Unlike findings, this waits out no grace period.',
            expr: 'max by (state) (whydns_hosts)',
          },
          '{{state}}',
          'short',
        ),
      )
      .withPanel(
        graph(
          {
            title: 'Broken hosts by namespace',
            description: 'The ten namespaces with the most, above info.',
            expr: `topk(10, count by (namespace) (group by (namespace, name) (whydns_finding{${PICKED}, severity!="info"})))`,
          },
          '{{namespace}}',
          'short',
        ),
      )
      .withPanel(
        graph(
          {
            title: 'Failed host probes',
            description: 'Any result but broken-link means that the lookup itself failed.',
            expr: failures('host'),
          },
          '{{result}}',
          'ops',
        ),
      )
      .withPanel(
        successByNode(
          'Outside names: answered, by asking node',
          'Where this drops, hosts fail through cluster DNS.',
          'whydns_node_success_ratio',
          'dns-outside',
        ),
      )
      .withRow(row('Certificates'))
      .withPanel(
        graph(
          {
            title: 'Days left',
            description: 'The ten hosts whose issued or served certificate ends first. An expired one stays at 0.',
            expr: `clamp_min(bottomk(10, ${SECONDS_LEFT}), 0) / 86400`,
          },
          '{{name}}',
          'short',
        ),
      )
      .withPanel(
        graph(
          {
            title: 'Share of lifetime left',
            description: 'The ten hosts with the least. By default, cert-manager renews when a third is left.',
            expr: `clamp_min(bottomk(10, ${SECONDS_LEFT} / ${ofHost('whydns_certificate_lifetime_seconds')}), 0)`,
          },
          '{{name}}',
          'percentunit',
        ),
      )
      .withRow(row('ACME, in the whole cluster'))
      .withPanel(
        graph(
          {
            title: 'Live HTTP-01 challenges',
            description: 'A challenge normally lasts a minute or two. One that stays is stuck.',
            expr: 'max by (state) (whydns_acme_challenges)',
          },
          '{{state}}',
          'short',
        ),
      )
      .withPanel(
        graph(
          {
            title: 'Hosts by certificate',
            description: 'Hosts that ask for an ACME certificate. refused: the CA failed the last attempt.',
            expr: 'max by (certificate) (whydns_acme_hosts)',
          },
          '{{certificate}}',
          'short',
        ),
      )
      .build()
  );
}
