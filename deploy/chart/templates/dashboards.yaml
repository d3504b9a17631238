{{- if .Values.dashboards.enabled }}
{{- range $name := list "findings" "dns" "ingress" }}
{{- with $ }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: whydns-dashboard-{{ $name }}
  namespace: {{ .Values.dashboards.namespace | default .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    {{- with .Values.dashboards.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  whydns-{{ $name }}.json: |
    {{ .Files.Get (print "files/" $name ".json") | mustFromJson | toRawJson }}
{{- end }}
{{- end }}
{{- end }}
