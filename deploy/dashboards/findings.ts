import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import { blamed, causes, frame, history, latencyByNode, row, status, successByNode } from './frame.ts';
import { graph, labelTable, verdict } from './panels.ts';
import { failures } from './queries.ts';

const SCOPES = 'cluster|tenant';
const FROM = 'whydns_node_success_ratio';
const TO = 'whydns_node_inbound_success_ratio';

export function findingsDashboard(): Dashboard {
  return frame('findings', 'Findings and network')
    .withPanel(causes(SCOPES))
    .withPanel(blamed(SCOPES))
    .withPanel(status())
    .withPanel(history(SCOPES))
    .withRow(row('Network'))
    .withPanel(successByNode('Pod to pod: answered, by sender', 'The node at fault is the lowest.', FROM, 'echo-pod'))
    .withPanel(
      successByNode('Pod to pod: answered, by receiver', 'Shows a node whose agent is cut off.', TO, 'echo-pod'),
    )
    .withPanel(
      successByNode(
        'Host to host: answered, by sender',
        'Where only pods fail, suspect the overlay.',
        FROM,
        'echo-host',
      ),
    )
    .withPanel(
      successByNode(
        'Host to host: answered, by receiver',
        "Includes the host's probe of its own pod agent.",
        TO,
        'echo-host',
      ),
    )
    .withPanel(latencyByNode('Pod to pod: round trip', 'echo-pod'))
    .withPanel(
      graph(
        {
          title: 'Failed path probes',
          description: 'In the whole cluster. A timeout is a dropped packet; a refusal is a closed port.',
          expr: failures('echo-.*'),
        },
        '{{check}} {{result}}',
        'ops',
      ),
    )
    .withRow(row('How much whydns sees'))
    .withPanel(
      graph(
        {
          title: 'Agents reporting',
          description: 'Of the two expected on each Ready node.',
          expr: 'min(whydns_agents_reporting / (whydns_agents_expected > 0))',
          span: 8,
        },
        'reporting',
        'percentunit',
      ),
    )
    .withPanel(
      labelTable(
        {
          title: 'Agents silent or relayed',
          description: 'At most 100 of each. A relayed agent could not reach the aggregator directly.',
          expr: [
            'label_replace(topk(100, group by (node, network) (whydns_agent_up{node=~"$node"} == 0)), "state", "silent", "", "")',
            'label_replace(topk(100, group by (node, network) (whydns_agent_relayed{node=~"$node"})), "state", "relayed", "", "")',
          ].join(' or '),
          span: 8,
        },
        ['node', 'network', 'state'],
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Coverage',
          description: 'Planned probes that have a result. The rest are not known to be healthy.',
          expr: 'min by (area) (whydns_coverage_ratio)',
          span: 8,
        },
        '{{area}}',
        'percentunit',
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Oldest result',
          description: 'Names are checked in rotation, so this grows with the cluster.',
          expr: 'max by (area) (whydns_coverage_oldest_seconds)',
          span: 6,
        },
        '{{area}}',
        's',
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Dropped results',
          description: 'Agents could not send these fast enough. The report names their nodes.',
          expr: 'sum by (network) (rate(whydns_results_dropped_total[$__rate_interval]))',
          span: 6,
        },
        '{{network}}',
        'ops',
      ),
    )
    .withPanel(
      verdict(
        {
          title: 'Kubernetes API',
          description: 'While it is out of reach, whydns works from its last inventory.',
          expr: 'max(whydns_inventory_stale_seconds) > bool 0',
          span: 6,
        },
        [
          ['reached', 'green'],
          ['out of reach', 'red'],
        ],
      ),
    )
    .withPanel(
      verdict(
        {
          title: 'Config',
          description: 'When a config is rejected, the last good one stays in force.',
          expr: 'max(whydns_config_rejected)',
          span: 6,
        },
        [
          ['accepted', 'green'],
          ['rejected', 'orange'],
        ],
      ),
    )
    .build();
}
