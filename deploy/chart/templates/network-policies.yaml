{{- if .Values.networkPolicy.enabled }}
# These two policies admit our traffic under a default deny. They name no peers: pod selectors miss host agents,
# and the addresses of nodes, resolvers and the API server differ from cluster to cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: whydns-aggregator
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: aggregator
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - { port: {{ .Values.ports.grpc }}, protocol: TCP }
        - { port: {{ include "whydns.httpPort" . }}, protocol: TCP }
  egress:
    - {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: whydns-agent-pod
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: agent-pod
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - { port: {{ .Values.ports.echo }}, protocol: UDP }
        # The ports of Services and webhooks are tried on this pod, which refuses all but its echo and health ports.
        - { protocol: TCP }
  egress:
    - {}
{{- end }}
