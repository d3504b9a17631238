// The few kinds of panel that the dashboards are made of.
import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export type Panel = Builder<dashboard.Panel>;

export const DATASOURCE: common.DataSourceRef = { type: 'prometheus', uid: '$datasource' };

interface Spec {
  title: string;
  description: string;
  expr: string;
  /** Of 24 columns. */
  span?: number;
}

const SEVERITY_COLOURS: dashboard.ValueMapping = {
  type: dashboard.MappingType.ValueToText,
  options: { critical: { color: 'red' }, warning: { color: 'orange' }, info: { color: 'blue' } },
};

function query(expr: string): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().datasource(DATASOURCE).refId('A').expr(expr);
}

/** The labels of the series as they are now, in the query's order. */
export function labelTable({ title, description, expr, span = 12 }: Spec, columns: string[]): Panel {
  return new table.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .span(span)
    .height(8)
    .noValue('-')
    .filterable(true)
    .withTarget(query(expr).instant().format(prometheus.PromQueryFormat.Table))
    .withTransformation({
      id: 'organize',
      options: {
        excludeByName: { Time: true, Value: true },
        indexByName: Object.fromEntries(columns.map((column, index) => [column, index])),
        renameByName: { code: 'cause' },
      },
    })
    .overrideByName('severity', [
      { id: 'mappings', value: [SEVERITY_COLOURS] },
      { id: 'custom.cellOptions', value: { type: 'color-text' } },
    ]);
}

/** One word for a value from 0 up. No data has a word too, so that it never passes for health. */
export function verdict({ title, description, expr, span = 4 }: Spec, words: [text: string, color: string][]): Panel {
  const options = Object.fromEntries(words.map(([text, color], value) => [value, { text, color }]));
  return new stat.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .span(span)
    .height(8)
    .noValue('not scraped')
    .mappings([{ type: dashboard.MappingType.ValueToText, options }])
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Fixed).fixedColor('gray'))
    .colorMode(common.BigValueColorMode.Background)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .withTarget(query(expr).instant());
}

export type Unit = 'percentunit' | 's' | 'ops' | 'short';

export function graph({ title, description, expr, span = 12 }: Spec, legend: string, unit: Unit): Panel {
  const panel = new timeseries.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .span(span)
    .height(8)
    .unit(unit)
    .min(0)
    .fillOpacity(10)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .withTarget(query(expr).range().legendFormat(legend));
  if (unit === 'short') panel.decimals(0);
  return unit === 'percentunit' ? panel.max(1) : panel;
}
