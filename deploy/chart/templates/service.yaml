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
