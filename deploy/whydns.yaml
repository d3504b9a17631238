# Installs whydns: kubectl apply -f deploy/whydns.yaml
#
# The aggregator makes the Secret whydns-keys and the ConfigMaps whydns-directory and whydns-report when it runs.
# They are not in this file, nor is your whydns-config, so applying it again leaves them alone. No pod sets a UID,
# since OpenShift assigns one, and every pod opts out of service meshes, whose proxies would answer the probes.
#
# Rendered from deploy/chart by npm run generate:deploy. Change the chart, not this file.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: whydns
  labels:
    app.kubernetes.io/name: whydns
value: 1000000
preemptionPolicy: Never
description: Keeps whydns running on a node under pressure, and never evicts a workload to make room for it.
---
apiVersion: v1
kind: Namespace
metadata:
  name: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    # Needed for hostNetwork, and for the host agent's probe on 127.0.0.1.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    security.openshift.io/scc.podSecurityLabelSync: "false"
  annotations:
    # OpenShift's default node selector would keep agents off some nodes.
    openshift.io/node-selector: ""
---
# These two policies admit our traffic under a default deny. They name no peers: pod selectors miss host agents,
# and the addresses of nodes, resolvers and the API server differ from cluster to cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: whydns-aggregator
  namespace: "whydns"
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
        - { port: 9850, protocol: TCP }
        - { port: 8080, protocol: TCP }
  egress:
    - {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: whydns-agent-pod
  namespace: "whydns"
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
        - { port: 9853, protocol: UDP }
        # The ports of Services and webhooks are tried on this pod, which refuses all but its echo and health ports.
        - { protocol: TCP }
  egress:
    - {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-aggregator
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-agent-pod
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: whydns-agent-host
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-host
automountServiceAccountToken: false
---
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
  # The network plugins that often live in a namespace of their own.
  - apiGroups: [apps]
    resources: [daemonsets]
    resourceNames: [kube-flannel-ds, calico-node, cilium, ovnkube-node]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: whydns-aggregator
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: "whydns" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-aggregator
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
rules:
  # Its own runtime objects. RBAC cannot limit create by name.
  - { apiGroups: [""], resources: [secrets, configmaps], verbs: [create] }
  - { apiGroups: [""], resources: [secrets], resourceNames: [whydns-keys], verbs: [get] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-directory, whydns-report], verbs: [get, update] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-config], verbs: [list, watch] }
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
# The pods and settings of cluster DNS, kube-proxy and the network plugin.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-aggregator
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: whydns
rules:
  - { apiGroups: [""], resources: [pods, configmaps], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [list, watch] }
---
# What the whydns command needs. It grants nothing until it is bound.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-on-call
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
rules:
  - { apiGroups: [""], resources: [services/proxy], resourceNames: ["whydns:http"], verbs: [get, create] }
  - { apiGroups: [""], resources: [pods], verbs: [list] }
  # A port-forward over WebSocket is a get, and one over SPDY a create.
  - { apiGroups: [""], resources: [pods/portforward], verbs: [get, create] }
  - { apiGroups: [""], resources: [secrets], resourceNames: ["whydns-keys"], verbs: [get] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [whydns-report], verbs: [get] }
---
# Lets the accounts bound to it, and no other, use the host's network on OpenShift. It has no effect elsewhere.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: whydns-agent-host
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [hostnetwork-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-aggregator
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: "whydns" }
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
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: "whydns" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-aggregator
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-aggregator }
subjects:
  - { kind: ServiceAccount, name: whydns-aggregator, namespace: "whydns" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: whydns-agent-host
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: whydns-agent-host }
subjects:
  - { kind: ServiceAccount, name: whydns-agent-host, namespace: "whydns" }
---
apiVersion: v1
kind: Service
metadata:
  name: whydns
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: aggregator
  ports:
    - { name: grpc, port: 9850, targetPort: grpc }
    - { name: http, port: 8080, targetPort: http }
---
# Each pod agent connects to this Service and reaches itself, which shows whether hairpin traffic works on its node.
apiVersion: v1
kind: Service
metadata:
  name: whydns-self
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
spec:
  internalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
  ports:
    - { name: echo, port: 9853, targetPort: echo-tcp }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: whydns-agent-pod
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-pod
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 10% }
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: agent-pod
  template:
    metadata:
      labels:
        app.kubernetes.io/name: whydns
        app.kubernetes.io/component: agent-pod
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: none
        kuma.io/sidecar-injection: disabled
      annotations:
        linkerd.io/inject: disabled
        consul.hashicorp.com/connect-inject: "false"
    spec:
      serviceAccountName: whydns-agent-pod
      priorityClassName: "whydns"
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      automountServiceAccountToken: false
      # Leave ndots and the search list alone: this agent must see what workloads see.
      dnsPolicy: ClusterFirst
      containers:
        - name: agent
          image: localhost/whydns-agent:0.1.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 48Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          env:
            - { name: WHYDNS_NETWORK, value: pod }
            - name: WHYDNS_HOST_IPS
              valueFrom: { fieldRef: { fieldPath: status.hostIPs } }
            - { name: WHYDNS_ECHO_PORT, value: "9853" }
            - { name: WHYDNS_RELAY_PORT, value: "9854" }
            - { name: WHYDNS_HEALTH_PORT, value: "9855" }
          ports:
            - { name: echo-udp, containerPort: 9853, protocol: UDP }
            - { name: echo-tcp, containerPort: 9853, protocol: TCP }
            - { name: health, containerPort: 9855, protocol: TCP }
          # No liveness probe: a firewall fault must not restart its witness.
          readinessProbe:
            httpGet: { path: /readyz, port: 9855 }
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
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: whydns-agent-host
  namespace: "whydns"
  labels:
    app.kubernetes.io/name: whydns
    app.kubernetes.io/component: agent-host
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 10% }
  selector:
    matchLabels:
      app.kubernetes.io/name: whydns
      app.kubernetes.io/component: agent-host
  template:
    metadata:
      labels:
        app.kubernetes.io/name: whydns
        app.kubernetes.io/component: agent-host
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: none
        kuma.io/sidecar-injection: disabled
      annotations:
        linkerd.io/inject: disabled
        consul.hashicorp.com/connect-inject: "false"
    spec:
      serviceAccountName: whydns-agent-host
      priorityClassName: "whydns"
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      automountServiceAccountToken: false
      hostNetwork: true
      dnsPolicy: Default
      containers:
        - name: agent
          image: localhost/whydns-agent:0.1.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 48Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          env:
            - { name: WHYDNS_NETWORK, value: host }
            - name: WHYDNS_HOST_IPS
              valueFrom: { fieldRef: { fieldPath: status.hostIPs } }
            - { name: WHYDNS_ECHO_PORT, value: "9853" }
            - { name: WHYDNS_RELAY_PORT, value: "9854" }
            - { name: WHYDNS_HEALTH_PORT, value: "9855" }
          # Declared ports would become host ports, and keep the agent off any node where another pod claims one.
          # No liveness probe: a firewall fault must not restart its witness.
          readinessProbe:
            httpGet: { host: 127.0.0.1, path: /readyz, port: 9855 }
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whydns-aggregator
  namespace: "whydns"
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
    metadata:
      labels:
        app.kubernetes.io/name: whydns
        app.kubernetes.io/component: aggregator
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: none
        kuma.io/sidecar-injection: disabled
      annotations:
        linkerd.io/inject: disabled
        consul.hashicorp.com/connect-inject: "false"
    spec:
      serviceAccountName: whydns-aggregator
      priorityClassName: "whydns"
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - effect: NoExecute
          key: node.kubernetes.io/not-ready
          operator: Exists
          tolerationSeconds: 30
        - effect: NoExecute
          key: node.kubernetes.io/unreachable
          operator: Exists
          tolerationSeconds: 30
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
        - key: CriticalAddonsOnly
          operator: Exists
      # The node's resolver: it must work while cluster DNS does not.
      dnsPolicy: Default
      containers:
        - name: aggregator
          image: localhost/whydns-aggregator:0.1.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 192Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          env:
            - name: WHYDNS_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: WHYDNS_NODE_NAME
              valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
            - name: WHYDNS_POD_IPS
              valueFrom: { fieldRef: { fieldPath: status.podIPs } }
            - name: WHYDNS_HOST_IPS
              valueFrom: { fieldRef: { fieldPath: status.hostIPs } }
            - { name: WHYDNS_DNS_NAMESPACE, value: "kube-system" }
            - { name: WHYDNS_HTTP_PORT, value: "8080" }
            - { name: WHYDNS_GRPC_PORT, value: "9850" }
            - { name: WHYDNS_RELAY_PORT, value: "9854" }
          ports:
            - { name: grpc, containerPort: 9850 }
            - { name: http, containerPort: 8080 }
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
