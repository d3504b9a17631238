# Run by npm run test:tools, or by: promtool test rules deploy/alerts/rules.test.yaml
# Each test states its interval: older versions of promtool otherwise put every sample at time zero.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: a critical cause pages at once, and once however many nodes it covers
    interval: 1m
    input_series:
      - { series: 'whydns_findings{code="overlay-broken", severity="critical", scope="cluster"}', values: 2x5 }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n1"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n2"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n3"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n4"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n5"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n6"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="critical", scope="cluster", node="n7"}',
          values: 1x5,
        }
      - {
          series: 'whydns_finding{code="overlay-broken", severity="info", scope="cluster", node="a-muted-one"}',
          values: 1x5,
        }
    alert_rule_test:
      - alertname: WhydnsCriticalFinding
        eval_time: 0m
        exp_alerts:
          - exp_labels: { code: overlay-broken, severity: critical, scope: cluster }
            exp_annotations:
              summary: overlay-broken on n1, n2, n3, n4, n5 and more
              description: &critical Lookups, pod traffic or calls to kubelets fail now. For the evidence and the fix, run `whydns status`.
              runbook: docs/causes/overlay-broken.md

  - name: a page outlasts a restart of the aggregator, and ends after the finding
    interval: 1m
    input_series:
      - {
          series: 'whydns_findings{code="dns-no-endpoints", severity="critical", scope="cluster", pod="old"}',
          values: 1 1 stale,
        }
      - {
          series: 'whydns_findings{code="dns-no-endpoints", severity="critical", scope="cluster", pod="new"}',
          values: _ _ _ 1 stale,
        }
    alert_rule_test:
      - alertname: WhydnsCriticalFinding
        eval_time: 2m
        exp_alerts: &no-endpoints
          - exp_labels: { code: dns-no-endpoints, severity: critical, scope: cluster }
            exp_annotations:
              { summary: dns-no-endpoints, description: *critical, runbook: docs/causes/dns-no-endpoints.md }
      - { alertname: WhydnsCriticalFinding, eval_time: 3m, exp_alerts: *no-endpoints }
      - { alertname: WhydnsCriticalFinding, eval_time: 6m, exp_alerts: [] }

  - name: a warning waits, pages nobody, and names only its own cluster's nodes
    interval: 1m
    input_series:
      - {
          series: 'whydns_findings{cluster="a", code="agent-missing", severity="warning", scope="cluster"}',
          values: 1x10,
        }
      - {
          series: 'whydns_finding{cluster="a", code="agent-missing", severity="warning", scope="cluster", node="a1"}',
          values: 1x10,
        }
      - {
          series: 'whydns_finding{cluster="b", code="agent-missing", severity="warning", scope="cluster", node="b1"}',
          values: 1x10,
        }
    alert_rule_test:
      - { alertname: WhydnsWarningFinding, eval_time: 4m, exp_alerts: [] }
      - { alertname: WhydnsCriticalFinding, eval_time: 5m, exp_alerts: [] }
      - { alertname: WhydnsTenantFinding, eval_time: 5m, exp_alerts: [] }
      - alertname: WhydnsWarningFinding
        eval_time: 5m
        exp_alerts:
          - exp_labels: { cluster: a, code: agent-missing, severity: warning, scope: cluster }
            exp_annotations:
              summary: agent-missing on a1
              description: For the evidence and the fix, run `whydns status`.
              runbook: docs/causes/agent-missing.md

  - name: tenant findings alert by namespace, and never page
    interval: 1m
    input_series:
      - { series: 'whydns_findings{code="split-horizon", severity="warning", scope="tenant"}', values: 2x30 }
      - { series: 'whydns_findings{code="split-horizon", severity="critical", scope="tenant"}', values: 1x30 }
      - {
          series: 'whydns_finding{code="split-horizon", severity="warning", scope="tenant", namespace="shop", name="a.example.com"}',
          values: 1x30,
        }
      - {
          series: 'whydns_finding{code="split-horizon", severity="warning", scope="tenant", namespace="shop", name="b.example.com"}',
          values: 1x30,
        }
      - {
          series: 'whydns_finding{code="split-horizon", severity="critical", scope="tenant", namespace="blog", name="c.example.com"}',
          values: 1x30,
        }
    alert_rule_test:
      - { alertname: WhydnsCriticalFinding, eval_time: 5m, exp_alerts: [] }
      - { alertname: WhydnsWarningFinding, eval_time: 5m, exp_alerts: [] }
      - { alertname: WhydnsTenantAlertsDropped, eval_time: 30m, exp_alerts: [] }
      - alertname: WhydnsTenantFinding
        eval_time: 5m
        exp_alerts:
          - exp_labels: { code: split-horizon, namespace: shop, severity: warning, scope: tenant }
            exp_annotations:
              summary: split-horizon for a.example.com, b.example.com
              description: For the evidence and the fix, run `whydns sweep --namespace shop`.
              runbook: docs/causes/split-horizon.md
          - exp_labels: { code: split-horizon, namespace: blog, severity: warning, scope: tenant }
            exp_annotations:
              summary: split-horizon for c.example.com
              description: For the evidence and the fix, run `whydns sweep --namespace blog`.
              runbook: docs/causes/split-horizon.md

  - name: a healthy cluster with info findings gives no alert at all
    interval: 1m
    input_series:
      - { series: 'whydns_status{status="healthy"}', values: 1x90 }
      - { series: 'whydns_status{status="unknown"}', values: 0x90 }
      - { series: whydns_agents_expected, values: 6x90 }
      - { series: whydns_agents_reporting, values: 4x90 }
      - { series: whydns_paused, values: 0x90 }
      - { series: whydns_inventory_stale_seconds, values: 0x90 }
      - { series: 'whydns_findings{code="ndots-overhead", severity="info", scope="cluster"}', values: 1x90 }
      - { series: 'whydns_findings{code="split-horizon", severity="info", scope="tenant"}', values: 9x90 }
      - {
          series: 'whydns_finding{code="split-horizon", severity="info", scope="tenant", namespace="shop"}',
          values: 1x90,
        }
    promql_expr_test:
      - { expr: "count_over_time(ALERTS[90m])", eval_time: 90m, exp_samples: [] }

  - name: a dead aggregator does not pass for a quiet one
    interval: 1m
    input_series:
      - { series: 'whydns_status{status="healthy"}', values: 1 stale }
    alert_rule_test:
      - { alertname: WhydnsDown, eval_time: 5m, exp_alerts: [] }
      - alertname: WhydnsDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Prometheus gets no metrics from whydns, so no finding can alert
              description: The aggregator is down, or the way to it is broken. `whydns status` tries other ways.
              runbook: docs/monitoring.md#whydnsdown

  - name: blind by status or by agents, but a pause has an alert of its own
    interval: 1m
    input_series:
      - { series: 'whydns_status{cluster="unknown", status="unknown"}', values: 1x60 }
      - { series: 'whydns_agents_expected{cluster="half"}', values: 6x60 }
      - { series: 'whydns_agents_reporting{cluster="half"}', values: 3x60 }
      - { series: 'whydns_status{cluster="paused", status="unknown"}', values: 1x60 }
      - { series: 'whydns_paused{cluster="paused"}', values: 1x60 }
    alert_rule_test:
      - { alertname: WhydnsBlind, eval_time: 9m, exp_alerts: [] }
      - alertname: WhydnsBlind
        eval_time: 10m
        exp_alerts:
          - exp_labels: { cluster: unknown, severity: warning }
            exp_annotations: &blind
              summary: whydns sees too little to tell whether the cluster is healthy
              description: "`whydns status` lists what is not checked, and why."
              runbook: docs/monitoring.md#whydnsblind
          - { exp_labels: { cluster: half, severity: warning }, exp_annotations: *blind }
      - { alertname: WhydnsPaused, eval_time: 59m, exp_alerts: [] }
      - alertname: WhydnsPaused
        eval_time: 60m
        exp_alerts:
          - exp_labels: { cluster: paused, severity: warning }
            exp_annotations:
              summary: whydns has been paused by its config for over an hour
              description: No probe is sent, and no finding opens or clears.
              runbook: docs/monitoring.md#whydnspaused

  - name: the Kubernetes API stays out of reach
    interval: 1m
    input_series:
      - { series: whydns_inventory_stale_seconds, values: 0+60x11 }
    alert_rule_test:
      - { alertname: WhydnsInventoryStale, eval_time: 10m, exp_alerts: [] }
      - alertname: WhydnsInventoryStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: whydns has not reached the Kubernetes API for 11m 0s
              description: It probes from its last inventory, and misses new nodes, Services and hosts.
              runbook: docs/monitoring.md#whydnsinventorystale

  - name: the cap has left out every tenant finding
    interval: 1m
    input_series:
      - { series: 'whydns_findings{code="split-horizon", severity="warning", scope="tenant"}', values: 40x15 }
    alert_rule_test:
      - alertname: WhydnsTenantAlertsDropped
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 40 tenant findings are open, too many for each to alert
              description: The series of whydns_finding are capped. `whydns status --output json` has every finding.
              runbook: docs/monitoring.md#whydnstenantalertsdropped

  - name: five days are few for a certificate of 90 days, and many for one of six
    interval: 1m
    input_series:
      - { series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="long"}', values: 432300x20 }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="long"}', values: 7776000x20 }
      - { series: 'whydns_certificate_renewal_timestamp_seconds{namespace="shop", name="long"}', values: -2160000x20 }
      - { series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="short"}', values: 432000x20 }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="short"}', values: 518400x20 }
      - {
          series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="short-and-late"}',
          values: 43500x20,
        }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="short-and-late"}', values: 518400x20 }
      # Ten years, with 100 days left.
      - { series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="decade"}', values: 8640000x20 }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="decade"}', values: 315360000x20 }
      # Its renewal is planned for tomorrow.
      - { series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="planned"}', values: 432000x20 }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="planned"}', values: 7776000x20 }
      - { series: 'whydns_certificate_renewal_timestamp_seconds{namespace="shop", name="planned"}', values: 86400x20 }
    alert_rule_test:
      - { alertname: WhydnsCertificateExpiring, eval_time: 4m, exp_alerts: [] }
      - alertname: WhydnsCertificateExpiring
        eval_time: 5m
        exp_alerts:
          - exp_labels: { namespace: shop, name: long, severity: warning, scope: tenant }
            exp_annotations:
              summary: The certificate of long expires in 5d 0h 0m 0s
              description: To see why it is not renewed, run `whydns sweep --namespace shop`.
              runbook: docs/monitoring.md#whydnscertificateexpiring
          - exp_labels: { namespace: shop, name: short-and-late, severity: warning, scope: tenant }
            exp_annotations:
              summary: The certificate of short-and-late expires in 12h 0m 0s
              description: To see why it is not renewed, run `whydns sweep --namespace shop`.
              runbook: docs/monitoring.md#whydnscertificateexpiring
      - { alertname: WhydnsCertificateExpired, eval_time: 5m, exp_alerts: [] }

  - name: at its end, one alert gives way to the other
    interval: 1m
    input_series:
      - { series: 'whydns_certificate_expiry_timestamp_seconds{namespace="shop", name="ending"}', values: 600x20 }
      - { series: 'whydns_certificate_lifetime_seconds{namespace="shop", name="ending"}', values: 7776000x20 }
    alert_rule_test:
      - { alertname: WhydnsCertificateExpired, eval_time: 9m, exp_alerts: [] }
      - { alertname: WhydnsCertificateExpiring, eval_time: 11m, exp_alerts: [] }
      - alertname: WhydnsCertificateExpired
        eval_time: 11m
        exp_alerts:
          - exp_labels: { namespace: shop, name: ending, severity: warning, scope: tenant }
            exp_annotations:
              summary: The certificate of ending expired 1m 0s ago
              description: To see why it is not renewed, run `whydns sweep --namespace shop`.
              runbook: docs/monitoring.md#whydnscertificateexpired
