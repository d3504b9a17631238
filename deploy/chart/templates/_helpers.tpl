{{/* On a node, 8080 is often taken, and OpenShift leaves only 9000-9999 open. */}}
{{- define "whydns.httpPort" -}}
{{ ternary .Values.ports.hostHttp .Values.ports.http .Values.aggregator.hostNetwork }}
{{- end }}

{{/* Empty if no pod is on the host network. */}}
{{- define "whydns.usesHostNetwork" -}}
{{ if or .Values.hostAgents.enabled .Values.aggregator.hostNetwork }}true{{ end }}
{{- end }}

{{/* What all three pods share. "own" is the values of the aggregator or of the agent. */}}
{{- define "whydns.pod" -}}
metadata:
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: {{ .component }}
    sidecar.istio.io/inject: "false"
    istio.io/dataplane-mode: none
    kuma.io/sidecar-injection: disabled
    {{- with .own.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    linkerd.io/inject: disabled
    consul.hashicorp.com/connect-inject: "false"
    {{- with .own.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  serviceAccountName: whydns-{{ .component }}
  priorityClassName: {{ .Values.priorityClassName | default "whydns" | quote }}
  enableServiceLinks: false
  terminationGracePeriodSeconds: 10
  securityContext:
    runAsNonRoot: true
    seccompProfile: { type: RuntimeDefault }
  {{- with .Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- $scheduling := pick .own "nodeSelector" "affinity" "tolerations" }}
  {{- if .own.hostNetwork }}
  {{- /* A node whose network plugin is down is tainted so, and that is just when this mode is wanted. */}}
  {{- $tolerations := list }}
  {{- range .own.tolerations }}
  {{- if ne (.key | default "") "node.kubernetes.io/not-ready" }}{{ $tolerations = append $tolerations . }}{{ end }}
  {{- end }}
  {{- range list "not-ready" "network-unavailable" }}
  {{- $tolerations = append $tolerations (dict "key" (print "node.kubernetes.io/" .) "operator" "Exists") }}
  {{- end }}
  {{- $_ := set $scheduling "tolerations" $tolerations }}
  {{- end }}
  {{- range $key, $value := $scheduling }}
  {{- with $value }}
  {{ $key }}:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
{{- end }}

{{- define "whydns.container" -}}
image: {{ .Values.image.registry | trimSuffix "/" }}/{{ .own.image.name }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .own.image.digest }}@{{ . }}{{ end }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- with .own.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{- /* Given the config and some kinds, lists the keys that take text but in which Helm read a value of such a kind. */}}
{{- define "whydns.retypedKeys" }}
{{- $config := index . 0 }}
{{- $kinds := rest . }}
{{- $texts := dict }}
{{- if kindIs "map" $config }}
{{- range list "outsideName" "excludedNamespaces" "separatedPools" }}{{ $_ := set $texts . (get $config .) }}{{ end }}
{{- range $list := list "names" "mutes" }}
{{- if kindIs "slice" (get $config $list) }}
{{- range $at, $entry := get $config $list }}
{{- if kindIs "map" $entry }}
{{- range $key, $value := $entry }}{{ $_ := set $texts (printf "%s[%d].%s" $list $at $key) $value }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- $found := list }}
{{- range $key, $value := $texts }}
{{- range kindIs "slice" $value | ternary $value (list $value) }}
{{- if has (kindOf .) $kinds }}{{ $found = append $found (print "config." $key) }}{{ end }}
{{- end }}
{{- end }}
{{- uniq $found | join ", " }}
{{- end }}
