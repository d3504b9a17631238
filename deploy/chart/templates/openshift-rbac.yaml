{{- if include "whydns.usesHostNetwork" . }}
# Lets the accounts bound to it, and no other, use the host's network on OpenShift. It has no effect elsewhere.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-agent-host
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostnetwork-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-agent-host
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-agent-host }
subjects:
  {{- if .Values.hostAgents.enabled }}
  - { kind: ServiceAccount, name: whydns-agent-host, namespace: {{ .Values.namespace.name | quote }} }
  {{- end }}
  {{- if .Values.aggregator.hostNetwork }}
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: {{ .Values.namespace.name | quote }} }
  {{- end }}
{{- end }}
