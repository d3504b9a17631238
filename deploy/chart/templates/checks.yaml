{{- /* What the schema cannot say. Any of these listeners may share a node. */}}
{{- $ports := list (include "whydns.httpPort" .) }}
{{- range list "grpc" "echo" "relay" "health" }}{{ $ports = append $ports (get $.Values.ports . | toString) }}{{ end }}
{{- if ne (len $ports) (len (uniq $ports)) }}{{ fail (print "ports must all differ, but are " (join ", " $ports)) }}{{ end }}
{{- if eq (int .Values.ports.grpc) 8080 }}{{ fail "ports.grpc must not be 8080, which is the Service's HTTP port" }}{{ end }}
{{- if eq .Values.existingSecret "whydns-keys" }}{{ fail "existingSecret must not be whydns-keys, which the aggregator makes and owns" }}{{ end }}
{{- if has .Values.namespace.name (list .Values.dnsNamespace .Values.networkNamespace "kube-node-lease") }}
{{- fail "namespace.name must be a namespace for whydns alone, apart from cluster DNS and the node leases" }}
{{- end }}
{{- with include "whydns.retypedKeys" (list .Values.config "bool") }}
{{- fail (print "put quotes around the text in " . ", because Helm reads a bare no, on or y as true or false") }}
{{- end }}
