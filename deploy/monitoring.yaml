# Optional, for the Prometheus Operator: kubectl apply -f deploy/monitoring.yaml
# Add the labels by which your Prometheus selects these. Grafana's part is dashboards/configmaps.yaml.
#
# Rendered from deploy/chart by npm run generate:deploy. Change the chart, not this file.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: whydns
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: aggregator
  endpoints:
    - port: http
      interval: 30s
      # Or a tenant's namespace label would be replaced by ours, and its alerts routed to the wrong team.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: whydns
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
spec:
  groups:
  - name: whydns-findings
    rules:
    - alert: WhydnsCriticalFinding
      annotations:
        description: Lookups, pod traffic or calls to kubelets fail now. For the evidence
          and the fix, run `whydns status`.
        runbook: docs/causes/{{ $labels.code }}.md
        summary: '{{ $labels.code }} {{- range $index, $blamed := printf "group by (node)
          (last_over_time(whydns_finding{cluster=%q, code=%q, scope=''cluster'', severity!=''info'',
          node!=''''}[2m]))" $labels.cluster $labels.code | query | sortByLabel "node"
          }} {{- if eq $index 0 }} on {{ $blamed.Labels.node }}{{ else if lt $index
          5 }}, {{ $blamed.Labels.node }}{{ else if eq $index 5 }} and more{{ end }}
          {{- end }}'
      expr: group by (cluster, code) (last_over_time(whydns_findings{scope="cluster",
        severity="critical"}[2m]))
      labels:
        scope: cluster
        severity: critical
    - alert: WhydnsWarningFinding
      annotations:
        description: For the evidence and the fix, run `whydns status`.
        runbook: docs/causes/{{ $labels.code }}.md
        summary: '{{ $labels.code }} {{- range $index, $blamed := printf "group by (node)
          (last_over_time(whydns_finding{cluster=%q, code=%q, scope=''cluster'', severity!=''info'',
          node!=''''}[2m]))" $labels.cluster $labels.code | query | sortByLabel "node"
          }} {{- if eq $index 0 }} on {{ $blamed.Labels.node }}{{ else if lt $index
          5 }}, {{ $blamed.Labels.node }}{{ else if eq $index 5 }} and more{{ end }}
          {{- end }}'
      expr: group by (cluster, code) (last_over_time(whydns_findings{scope="cluster",
        severity="warning"}[2m]))
      for: 5m
      labels:
        scope: cluster
        severity: warning
    - alert: WhydnsTenantFinding
      annotations:
        description: For the evidence and the fix, run `whydns sweep{{ with $labels.namespace
          }} --namespace {{ . }}{{ end }}`.
        runbook: docs/causes/{{ $labels.code }}.md
        summary: '{{ $labels.code }} {{- range $index, $blamed := printf "group by (name)
          (last_over_time(whydns_finding{cluster=%q, code=%q, namespace=%q, scope=''tenant'',
          severity!=''info'', name!=''''}[2m]))" $labels.cluster $labels.code $labels.namespace
          | query | sortByLabel "name" }} {{- if eq $index 0 }} for {{ $blamed.Labels.name
          }}{{ else if lt $index 5 }}, {{ $blamed.Labels.name }}{{ else if eq $index
          5 }} and more{{ end }} {{- end }}'
      expr: group by (cluster, code, namespace) (last_over_time(whydns_finding{scope="tenant",
        severity!="info"}[2m]))
      for: 5m
      labels:
        scope: tenant
        severity: warning
  - name: whydns-certificates
    rules:
    - alert: WhydnsCertificateExpiring
      annotations:
        description: To see why it is not renewed, run `whydns sweep --namespace {{
          $labels.namespace }}`.
        runbook: docs/monitoring.md#whydnscertificateexpiring
        summary: The certificate of {{ $labels.name }} expires in {{ $value | humanizeDuration
          }}
      expr: |
        (
          min by (cluster, namespace, name) (last_over_time(whydns_certificate_expiry_timestamp_seconds[2m])) - time() > 0
        ) < clamp_max(
          min by (cluster, namespace, name) (last_over_time(whydns_certificate_lifetime_seconds[2m])) / 6, 21 * 86400
        )
        unless on (cluster, namespace, name) last_over_time(whydns_certificate_renewal_timestamp_seconds[2m]) > time() - 600
      for: 5m
      labels:
        scope: tenant
        severity: warning
    - alert: WhydnsCertificateExpired
      annotations:
        description: To see why it is not renewed, run `whydns sweep --namespace {{
          $labels.namespace }}`.
        runbook: docs/monitoring.md#whydnscertificateexpired
        summary: The certificate of {{ $labels.name }} expired {{ $value | humanizeDuration
          }} ago
      expr: time() - min by (cluster, namespace, name) (last_over_time(whydns_certificate_expiry_timestamp_seconds[2m]))
        >= 0
      labels:
        scope: tenant
        severity: warning
  - name: whydns-self
    rules:
    - alert: WhydnsDown
      annotations:
        description: The aggregator is down, or the way to it is broken. `whydns status`
          tries other ways.
        runbook: docs/monitoring.md#whydnsdown
        summary: Prometheus gets no metrics from whydns, so no finding can alert
      expr: absent(whydns_status)
      for: 5m
      labels:
        severity: warning
    - alert: WhydnsBlind
      annotations:
        description: '`whydns status` lists what is not checked, and why.'
        runbook: docs/monitoring.md#whydnsblind
        summary: whydns sees too little to tell whether the cluster is healthy
      expr: |
        group by (cluster) (
          whydns_status{status="unknown"} == 1 or whydns_agents_reporting * 2 <= whydns_agents_expected
        )
        unless on (cluster) whydns_paused == 1
      for: 10m
      labels:
        severity: warning
    - alert: WhydnsInventoryStale
      annotations:
        description: It probes from its last inventory, and misses new nodes, Services
          and hosts.
        runbook: docs/monitoring.md#whydnsinventorystale
        summary: whydns has not reached the Kubernetes API for {{ $value | humanizeDuration
          }}
      expr: max by (cluster) (whydns_inventory_stale_seconds) > 600
      labels:
        severity: warning
    - alert: WhydnsPaused
      annotations:
        description: No probe is sent, and no finding opens or clears.
        runbook: docs/monitoring.md#whydnspaused
        summary: whydns has been paused by its config for over an hour
      expr: max by (cluster) (whydns_paused) == 1
      for: 1h
      labels:
        severity: warning
    - alert: WhydnsTenantAlertsDropped
      annotations:
        description: The series of whydns_finding are capped. `whydns status --output
          json` has every finding.
        runbook: docs/monitoring.md#whydnstenantalertsdropped
        summary: '{{ $value }} tenant findings are open, too many for each to alert'
      expr: |
        sum by (cluster) (whydns_findings{scope="tenant", severity!="info"})
        > (
          count by (cluster) (whydns_finding{scope="tenant", severity!="info"})
          or 0 * group by (cluster) (whydns_findings)
        )
      for: 15m
      labels:
        severity: warning
