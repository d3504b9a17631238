apiVersion: v1
kind: Service
metadata:
  name: whydns
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
  ports:
    - { name: grpc, port: {{ .Values.ports.grpc }}, targetPort: grpc }
    - { name: http, port: 8080, targetPort: http }
---
# Each pod agent connects to this Service and reaches itself, which shows whether hairpin traffic works on its node.
apiVersion: v1
kind: Service
metadata:
  name: whydns-self
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
spec:
  internalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
  ports:
    - { name: echo, port: {{ .Values.ports.echo }}, targetPort: echo-tcp }
