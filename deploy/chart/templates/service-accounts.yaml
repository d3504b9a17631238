apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-aggregator
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-agent-pod
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
automountServiceAccountToken: false
{{- if .Values.hostAgents.enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-agent-host
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-host
automountServiceAccountToken: false
{{- end }}
