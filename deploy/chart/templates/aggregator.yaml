apiVersion: apps/v1
kind: Deployment
metadata:
  name: whydns-aggregator
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
spec:
  # Two at once would each hear only some of the agents.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: aggregator
  template:
    {{- include "whydns.pod" (dict "Values" .Values "component" "aggregator" "own" .Values.aggregator) | nindent 4 }}
      {{- if .Values.aggregator.hostNetwork }}
      hostNetwork: true
      {{- end }}
      # The node's resolver: it must work while cluster DNS does not.
      dnsPolicy: Default
      containers:
        - name: aggregator
          {{- include "whydns.container" (dict "Values" .Values "Chart" .Chart "own" .Values.aggregator) | nindent 10 }}
          env:
            - name: WHYDNS_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: WHYDNS_NODE_NAME
              valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
            - name: WHYDNS_POD_IPS
              valueFrom: { fieldRef: { fieldPath: status.podIPs } }
            - name: WHYDNS_HOST_IPS
              valueFrom: { fieldRef: { fieldPath: status.hostIPs } }
            - { name: WHYDNS_DNS_NAMESPACE, value: {{ .Values.dnsNamespace | quote }} }
            {{- with .Values.networkNamespace }}
            - { name: WHYDNS_NETWORK_NAMESPACE, value: {{ quote . }} }
            {{- end }}
            - { name: WHYDNS_HTTP_PORT, value: "{{ include "whydns.httpPort" . }}" }
            - { name: WHYDNS_GRPC_PORT, value: "{{ .Values.ports.grpc }}" }
            - { name: WHYDNS_RELAY_PORT, value: "{{ .Values.ports.relay }}" }
            {{- if not .Values.hostAgents.enabled }}
            - { name: WHYDNS_HOST_AGENTS, value: "off" }
            {{- end }}
            {{- if not .Values.systemRoles.enabled }}
            - { name: WHYDNS_SYSTEM_ROLES, value: "off" }
            {{- end }}
            {{- with .Values.existingSecret }}
            - { name: WHYDNS_SECRET_NAME, value: {{ quote . }} }
            {{- end }}
            {{- if (.Values.notifications).secretName }}
            - { name: WHYDNS_WEBHOOK_URL_FILE, value: /etc/whydns/webhook/url }
            - { name: WHYDNS_WEBHOOK_FORMAT, value: {{ quote .Values.notifications.format }} }
            - { name: WHYDNS_CLUSTER_NAME, value: {{ quote .Values.notifications.clusterName }} }
            {{- end }}
            {{- range .Values.aggregator.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: grpc, containerPort: {{ .Values.ports.grpc }} }
            - { name: http, containerPort: {{ include "whydns.httpPort" . }} }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 5
          # Patient, since a restart loses the evidence.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
      {{- if (.Values.notifications).secretName }}
          volumeMounts:
            - { name: webhook, mountPath: /etc/whydns/webhook, readOnly: true }
      volumes:
        # Optional, so that a missing Secret costs only the notifications.
        - name: webhook
          secret:
            secretName: {{ quote .Values.notifications.secretName }}
            optional: true
            items:
              - { key: {{ quote .Values.notifications.secretKey }}, path: url }
      {{- end }}
