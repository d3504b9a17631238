# What the whydns command needs. It grants nothing until it is bound.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-on-call
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
rules:
  - { apiGroups: [""], resources: [services/proxy], resourceNames: ["whydns:http"], verbs: [get, create] }
  - { apiGroups: [""], resources: [pods], verbs: [list] }
  # A port-forward over WebSocket is a get, and one over SPDY a create.
  - { apiGroups: [""], resources: [pods/portforward], verbs: [get, create] }
  - { apiGroups: [""], resources: [secrets], resourceNames: [{{ .Values.existingSecret | default "whydns-keys" | quote }}], verbs: [get] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-report], verbs: [get] }
{{- if .Values.onCall.subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-on-call
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-on-call }
subjects:
  {{- toYaml .Values.onCall.subjects | nindent 2 }}
{{- end }}
