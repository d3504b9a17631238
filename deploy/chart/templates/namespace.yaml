{{- if .Values.namespace.create }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    {{- if include "whydns.usesHostNetwork" . }}
    # Needed for hostNetwork, and for the host agent's probe on 127.0.0.1.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    {{- else }}
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/audit: restricted
    pod-security.kubernetes.io/warn: restricted
    {{- end }}
    security.openshift.io/scc.podSecurityLabelSync: "false"
  annotations:
    # OpenShift's default node selector would keep agents off some nodes.
    openshift.io/node-selector: ""
{{- end }}
