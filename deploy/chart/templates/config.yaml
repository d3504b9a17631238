{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: whydns-config
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
data:
  config.yaml: {{ kindIs "string" .Values.config | ternary .Values.config (toYaml .Values.config) | toJson }}
{{- end }}
