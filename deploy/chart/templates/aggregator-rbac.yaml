apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: whydns-aggregator
  labels:
    app.kubernetes.io/name: whydns
rules:
  # What DNS ought to answer, and where to probe.
  - { apiGroups: [""], resources: [nodes, services], verbs: [list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  # Which hosts are served, and how they get certificates.
  - { apiGroups: [networking.k8s.io], resources: [ingresses, ingressclasses], verbs: [list, watch] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways, httproutes], verbs: [list, watch] }
  - { apiGroups: [route.openshift.io], resources: [routes], verbs: [list, watch] }
  - { apiGroups: [cert-manager.io], resources: [certificates, certificaterequests, issuers, clusterissuers], verbs: [list, watch] }
  - { apiGroups: [acme.cert-manager.io], resources: [orders, challenges], verbs: [list, watch] }
  # Which ports the API server must reach.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list, watch]
  - { apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list, watch] }
  # What the hosts' controllers complain of, and why an agent cannot start.
  - { apiGroups: [""], resources: [events], verbs: [list, watch] }
  - { apiGroups: [events.k8s.io], resources: [events], verbs: [create] }
  # The keys that verify agents' tokens while the API server is out of reach.
  - { nonResourceURLs: [/openid/v1/jwks], verbs: [get] }
  # Asks about a token that those keys cannot verify. A review stores nothing.
  - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
  {{- if .Values.systemRoles.enabled }}
  # The network plugins that often live in a namespace of their own.
  - apiGroups: [apps]
    resources: [daemonsets]
    resourceNames: [kube-flannel-ds, calico-node, cilium, ovnkube-node]
    verbs: [list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: whydns-aggregator
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: {{ .Values.namespace.name | quote }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-aggregator
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
rules:
  # Its own runtime objects. RBAC cannot limit create by name.
  - { apiGroups: [""], resources: [secrets, configmaps], verbs: [create] }
  - { apiGroups: [""], resources: [secrets], resourceNames: [whydns-keys], verbs: [get] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-directory, whydns-report], verbs: [get, update] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-config], verbs: [list, watch] }
  {{- with .Values.existingSecret }}
  - { apiGroups: [""], resources: [secrets], resourceNames: [{{ quote . }}], verbs: [get] }
  {{- end }}
  # Which agents should report.
  - { apiGroups: [""], resources: [pods], verbs: [list, watch] }
  # One byte of an agent's log shows whether the API server can dial that node.
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  # A call to a closed port of an agent shows whether the API server can reach a webhook on that port.
  - { apiGroups: [""], resources: [pods/proxy], verbs: [get] }
  # Whether a policy may be why such a port is silent.
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch] }
  # Its own Service address, to give to agents.
  - { apiGroups: [""], resources: [services], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-aggregator
  namespace: {{ .Values.namespace.name | quote }}
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: {{ .Values.namespace.name | quote }} }
{{- if .Values.systemRoles.enabled }}
---
# A fresh lease tells a node that is cut off from one that is down.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-aggregator
  namespace: kube-node-lease
  labels:
    app.kubernetes.io/name: whydns
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-aggregator
  namespace: kube-node-lease
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: {{ .Values.namespace.name | quote }} }
{{- range uniq (compact (list .Values.dnsNamespace .Values.networkNamespace)) }}
---
# The pods and settings of cluster DNS, kube-proxy and the network plugin.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-aggregator
  namespace: {{ quote . }}
  labels:
    app.kubernetes.io/name: whydns
rules:
  - { apiGroups: [""], resources: [pods, configmaps], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-aggregator
  namespace: {{ quote . }}
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: {{ $.Values.namespace.name | quote }} }
{{- end }}
{{- end }}
