# Only WhydnsCriticalFinding has the severity that pages. Findings of severity info, muted ones included, never alert.
# The look-back of two minutes keeps an alert firing across a restart of the aggregator.
groups:
  - name: whydns-findings
    rules:
      - alert: WhydnsCriticalFinding
        # No delay: a finding is confirmed before it opens.
        expr: group by (cluster, code) (last_over_time(whydns_findings{scope="cluster", severity="critical"}[2m]))
        labels:
          severity: critical
          scope: cluster
        annotations:
          summary: &cause-and-nodes >-
            {{ $labels.code }}
            {{- range $index, $blamed := printf "group by (node) (last_over_time(whydns_finding{cluster=%q, code=%q, scope='cluster', severity!='info', node!=''}[2m]))" $labels.cluster $labels.code | query | sortByLabel "node" }}
            {{- if eq $index 0 }} on {{ $blamed.Labels.node }}{{ else if lt $index 5 }}, {{ $blamed.Labels.node }}{{ else if eq $index 5 }} and more{{ end }}
            {{- end }}
          description: Lookups, pod traffic or calls to kubelets fail now. For the evidence and the fix, run `whydns status`.
          runbook: docs/causes/{{ $labels.code }}.md
      - alert: WhydnsWarningFinding
        expr: group by (cluster, code) (last_over_time(whydns_findings{scope="cluster", severity="warning"}[2m]))
        for: 5m
        labels:
          severity: warning
          scope: cluster
        annotations:
          summary: *cause-and-nodes
          description: For the evidence and the fix, run `whydns status`.
          runbook: docs/causes/{{ $labels.code }}.md
      - alert: WhydnsTenantFinding
        expr: group by (cluster, code, namespace) (last_over_time(whydns_finding{scope="tenant", severity!="info"}[2m]))
        for: 5m
        labels:
          severity: warning
          scope: tenant
        annotations:
          summary: >-
            {{ $labels.code }}
            {{- range $index, $blamed := printf "group by (name) (last_over_time(whydns_finding{cluster=%q, code=%q, namespace=%q, scope='tenant', severity!='info', name!=''}[2m]))" $labels.cluster $labels.code $labels.namespace | query | sortByLabel "name" }}
            {{- if eq $index 0 }} for {{ $blamed.Labels.name }}{{ else if lt $index 5 }}, {{ $blamed.Labels.name }}{{ else if eq $index 5 }} and more{{ end }}
            {{- end }}
          description: For the evidence and the fix, run `whydns sweep{{ with $labels.namespace }} --namespace {{ . }}{{ end }}`.
          runbook: docs/causes/{{ $labels.code }}.md
  - name: whydns-certificates
    rules:
      - alert: WhydnsCertificateExpiring
        # A sixth of the lifetime is left, and at most 21 days. A renewal that is planned later than that may wait.
        expr: |
          (
            min by (cluster, namespace, name) (last_over_time(whydns_certificate_expiry_timestamp_seconds[2m])) - time() > 0
          ) < clamp_max(
            min by (cluster, namespace, name) (last_over_time(whydns_certificate_lifetime_seconds[2m])) / 6, 21 * 86400
          )
          unless on (cluster, namespace, name) last_over_time(whydns_certificate_renewal_timestamp_seconds[2m]) > time() - 600
        for: 5m
        labels:
          severity: warning
          scope: tenant
        annotations:
          summary: The certificate of {{ $labels.name }} expires in {{ $value | humanizeDuration }}
          description: To see why it is not renewed, run `whydns sweep --namespace {{ $labels.namespace }}`.
          runbook: docs/monitoring.md#whydnscertificateexpiring
      - alert: WhydnsCertificateExpired
        expr: time() - min by (cluster, namespace, name) (last_over_time(whydns_certificate_expiry_timestamp_seconds[2m])) >= 0
        labels:
          severity: warning
          scope: tenant
        annotations:
          summary: The certificate of {{ $labels.name }} expired {{ $value | humanizeDuration }} ago
          description: To see why it is not renewed, run `whydns sweep --namespace {{ $labels.namespace }}`.
          runbook: docs/monitoring.md#whydnscertificateexpired
  - name: whydns-self
    rules:
      - alert: WhydnsDown
        expr: absent(whydns_status)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Prometheus gets no metrics from whydns, so no finding can alert
          description: The aggregator is down, or the way to it is broken. `whydns status` tries other ways.
          runbook: docs/monitoring.md#whydnsdown
      - alert: WhydnsBlind
        # Missing agents are a finding, which makes the status degraded however little is seen.
        expr: |
          group by (cluster) (
            whydns_status{status="unknown"} == 1 or whydns_agents_reporting * 2 <= whydns_agents_expected
          )
          unless on (cluster) whydns_paused == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: whydns sees too little to tell whether the cluster is healthy
          description: "`whydns status` lists what is not checked, and why."
          runbook: docs/monitoring.md#whydnsblind
      - alert: WhydnsInventoryStale
        expr: max by (cluster) (whydns_inventory_stale_seconds) > 600
        labels:
          severity: warning
        annotations:
          summary: whydns has not reached the Kubernetes API for {{ $value | humanizeDuration }}
          description: It probes from its last inventory, and misses new nodes, Services and hosts.
          runbook: docs/monitoring.md#whydnsinventorystale
      - alert: WhydnsPaused
        expr: max by (cluster) (whydns_paused) == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: whydns has been paused by its config for over an hour
          description: No probe is sent, and no finding opens or clears.
          runbook: docs/monitoring.md#whydnspaused
      - alert: WhydnsTenantAlertsDropped
        expr: |
          sum by (cluster) (whydns_findings{scope="tenant", severity!="info"})
          > (
            count by (cluster) (whydns_finding{scope="tenant", severity!="info"})
            or 0 * group by (cluster) (whydns_findings)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} tenant findings are open, too many for each to alert"
          description: The series of whydns_finding are capped. `whydns status --output json` has every finding.
          runbook: docs/monitoring.md#whydnstenantalertsdropped
