import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import { blamed, causes, frame, history, latencyByNode, row, status, successByNode } from './frame.ts';
import { graph } from './panels.ts';
import { failures, slowest } from './queries.ts';

// Not only the causes named after DNS: lookups often fail through the network.
const SCOPES = 'cluster';
const ASKER = 'whydns_node_success_ratio';
const REPLICA = 'whydns_replica_success_ratio';

export function dnsDashboard(): Dashboard {
  return frame('dns', 'DNS')
    .withPanel(causes(SCOPES))
    .withPanel(blamed(SCOPES))
    .withPanel(status())
    .withPanel(history(SCOPES))
    .withRow(row('Cluster names'))
    .withPanel(
      successByNode(
        'Cluster names: answered, by asking node',
        'One low node points to its network.',
        ASKER,
        'dns-cluster',
      ),
    )
    .withPanel(
      successByNode(
        "Cluster names: answered, by replica's node",
        'One low node points to the DNS pod there.',
        REPLICA,
        'dns-cluster',
      ),
    )
    .withPanel(latencyByNode('Cluster names: lookup time', 'dns-cluster'))
    .withPanel(
      graph(
        {
          title: 'Ready DNS replicas',
          description: "The ready endpoints of cluster DNS's Service.",
          expr: 'min(whydns_dns_replicas)',
        },
        'ready',
        'short',
      ),
    )
    .withRow(row("Load, by the replicas' own metrics"))
    .withPanel(
      graph(
        {
          title: 'Queries a second',
          description: 'A replica whose metrics cannot be read is missing.',
          expr: 'max by (replica) (whydns_dns_replica_queries_per_second)',
        },
        '{{replica}}',
        'ops',
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Errors a second',
          description: 'SERVFAIL, REFUSED, and queries that max_concurrent rejected.',
          expr: 'max by (replica) (whydns_dns_replica_errors_per_second)',
        },
        '{{replica}}',
        'ops',
      ),
    )
    .withPanel(
      graph(
        {
          title: 'Share of the load',
          description: 'One high replica points to a client that keeps to one socket.',
          expr: 'max by (replica) (whydns_dns_replica_load_ratio)',
        },
        '{{replica}}',
        'percentunit',
      ),
    )
    .withRow(row('Outside names'))
    .withPanel(
      successByNode(
        'Outside names: answered, by asking node',
        'Where only these fail, suspect the upstream.',
        ASKER,
        'dns-outside',
      ),
    )
    .withPanel(
      successByNode(
        "Outside names: answered, by replica's node",
        'One low node cannot reach the upstream.',
        REPLICA,
        'dns-outside',
      ),
    )
    .withRow(row('All lookups, in the whole cluster'))
    .withPanel(
      graph(
        {
          title: 'Failed lookups',
          description: 'By what was asked and how it failed. dns-suffix is a search domain.',
          expr: failures('dns-.*'),
        },
        '{{check}} {{result}}',
        'ops',
      ),
    )
    .withPanel(
      graph(
        { title: 'Lookup time, 99th percentile', description: 'Of lookups that passed.', expr: slowest('dns-.*') },
        '{{check}}',
        's',
      ),
    )
    .build();
}
