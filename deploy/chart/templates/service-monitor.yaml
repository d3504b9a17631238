{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: whydns
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: aggregator
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      # Or a tenant's namespace label would be replaced by ours, and its alerts routed to the wrong team.
      honorLabels: true
{{- end }}
