{{- range $network := ternary (list "pod" "host") (list "pod") .Values.hostAgents.enabled }}
{{- with $ }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: whydns-agent-{{ $network }}
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-{{ $network }}
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: {{ .Values.agent.maxUnavailable }} }
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: agent-{{ $network }}
  template:
    {{- include "whydns.pod" (dict "Values" .Values "component" (print "agent-" $network) "own" .Values.agent) | nindent 4 }}
      automountServiceAccountToken: false
      {{- if eq $network "host" }}
      hostNetwork: true
      dnsPolicy: Default
      {{- else }}
      # Leave ndots and the search list alone: this agent must see what workloads see.
      dnsPolicy: ClusterFirst
      {{- end }}
      containers:
        - name: agent
          {{- include "whydns.container" (dict "Values" .Values "Chart" .Chart "own" .Values.agent) | nindent 10 }}
          env:
            - { name: WHYDNS_NETWORK, value: {{ $network }} }
            - name: WHYDNS_HOST_IPS
              valueFrom: { fieldRef: { fieldPath: status.hostIPs } }
            - { name: WHYDNS_ECHO_PORT, value: "{{ .Values.ports.echo }}" }
            - { name: WHYDNS_RELAY_PORT, value: "{{ .Values.ports.relay }}" }
            - { name: WHYDNS_HEALTH_PORT, value: "{{ .Values.ports.health }}" }
            {{- range .Values.agent.env }}
            - {{ toJson . }}
            {{- end }}
          {{- if eq $network "host" }}
          # Declared ports would become host ports, and keep the agent off any node where another pod claims one.
          {{- else }}
          ports:
            - { name: echo-udp, containerPort: {{ .Values.ports.echo }}, protocol: UDP }
            - { name: echo-tcp, containerPort: {{ .Values.ports.echo }}, protocol: TCP }
            - { name: health, containerPort: {{ .Values.ports.health }}, protocol: TCP }
          {{- end }}
          # No liveness probe: a firewall fault must not restart its witness.
          readinessProbe:
            httpGet: { {{ if eq $network "host" }}host: 127.0.0.1, {{ end }}path: /readyz, port: {{ .Values.ports.health }} }
            periodSeconds: 5
            timeoutSeconds: 3
          volumeMounts:
            - { name: directory, mountPath: /etc/whydns/directory, readOnly: true }
            - { name: token, mountPath: /var/run/secrets/whydns, readOnly: true }
      volumes:
        # Made by the aggregator. The kubelet retries a required volume within seconds, an optional one after a minute.
        - name: directory
          configMap: { name: whydns-directory, optional: false }
        # Proves the agent to the aggregator. The API server does not accept this audience.
        - name: token
          projected:
            sources:
              - serviceAccountToken: { audience: whydns, path: token, expirationSeconds: 86400 }
{{- end }}
{{- end }}
