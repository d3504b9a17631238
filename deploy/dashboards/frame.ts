// What all three dashboards share: the variables, and the causes at the top.
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DATASOURCE, graph, labelTable, type Panel, verdict } from './panels.ts';
import { bySeverity, worstNodes } from './queries.ts';

const TAG = 'whydns';

export function labelVariable(label: string, series: string): dashboard.QueryVariableBuilder {
  return (
    new dashboard.QueryVariableBuilder(label)
      .datasource(DATASOURCE)
      .query(`label_values(${series}, ${label})`)
      .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
      .sort(dashboard.VariableSort.AlphabeticalAsc)
      .multi(true)
      .includeAll(true)
      // Otherwise All spells out every value, thousands of them, in each query.
      .allValue('.*')
      .current({ text: 'All', value: '$__all' })
  );
}

export function frame(uid: string, title: string): dashboard.DashboardBuilder {
  return new dashboard.DashboardBuilder(`whydns / ${title}`)
    .uid(`whydns-${uid}`)
    .tags([TAG])
    .refresh('30s')
    .time({ from: 'now-1h', to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder('whydns')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags([TAG])
        .includeVars(true)
        .keepTime(true),
    )
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').label('data source').type('prometheus'))
    .withVariable(labelVariable('node', 'whydns_agent_up'));
}

export function row(title: string): dashboard.RowBuilder {
  return new dashboard.RowBuilder(title);
}

export function causes(scopes: string): Panel {
  const columns = ['code', 'severity', 'scope'];
  return labelTable(
    {
      title: 'Open causes',
      description: 'Most severe first, whatever the variables say. `whydns status` gives the evidence and the fix.',
      expr: bySeverity(columns, 'whydns_findings', `scope=~"${scopes}"`),
      span: 8,
    },
    columns,
  );
}

export function blamed(scopes: string): Panel {
  const columns = ['code', 'severity', 'node', 'namespace', 'name'];
  return labelTable(
    {
      title: 'What is blamed',
      description: 'At most 100 rows a finding. Those that blame no node stay when a node is picked.',
      expr: bySeverity(columns, 'whydns_finding', `scope=~"${scopes}", node=~"$node|"`),
    },
    columns,
  );
}

export function status(): Panel {
  return verdict(
    {
      title: 'Cluster status',
      description: 'By cluster findings above info. Unknown means that whydns sees too little to tell.',
      expr: 'max(3 * (whydns_paused == 1) or 2 * whydns_status{status="degraded"} or whydns_status{status="unknown"})',
    },
    [
      ['healthy', 'green'],
      ['unknown', 'orange'],
      ['degraded', 'red'],
      ['paused', 'purple'],
    ],
  );
}

export function history(scopes: string): Panel {
  return graph(
    {
      title: 'Findings over time',
      description: 'Open findings above info, by cause.',
      expr: `max by (code, severity) (whydns_findings{scope=~"${scopes}", severity!="info"})`,
      span: 24,
    },
    '{{code}} ({{severity}})',
    'short',
  );
}

const OF_TEN = 'The ten worst of the picked nodes, over the time range.';

export function successByNode(title: string, hint: string, metric: string, check: string): Panel {
  const expr = worstNodes('bottomk', metric, check);
  return graph({ title, description: `${hint} ${OF_TEN}`, expr }, '{{node}}', 'percentunit');
}

export function latencyByNode(title: string, check: string): Panel {
  const expr = worstNodes('topk', 'whydns_node_latency_seconds', check);
  return graph({ title, description: `The median of probes that passed. ${OF_TEN}`, expr }, '{{node}}', 's');
}
