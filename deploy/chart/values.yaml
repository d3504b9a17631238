# The defaults render deploy/whydns.yaml. After a change here or in templates/, run npm run generate:deploy.

namespace:
  # Where whydns runs, whatever namespace Helm keeps the release in.
  name: whydns
  # The chart makes it, because --create-namespace cannot set the Pod Security level that host agents need.
  create: true

# Where cluster DNS's pods and Corefile are. On OpenShift: openshift-dns.
dnsNamespace: kube-system
# Where the network plugin's pods are, if that is another namespace, such as kube-flannel or calico-system.
networkNamespace: ""

# For a cluster that forbids either of these. values-restricted.yaml turns off both.
hostAgents:
  # Off, no pod but a host-network aggregator needs more than the Pod Security level restricted.
  enabled: true
systemRoles:
  # The Roles in dnsNamespace and kube-node-lease.
  enabled: true

image:
  registry: localhost
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in whydns's namespace.
  pullSecrets: []

# A Secret of yours with api-token, and optionally ca.crt and ca.key. It is only read.
existingSecret: ""

# Tells a webhook when a finding opens and clears.
notifications:
  # A Secret of yours in whydns's namespace, and its key that holds the URL. Empty sends nothing.
  secretName: ""
  secretKey: url
  # slack or json.
  format: slack
  # Named in each message, for a receiver that several clusters share.
  clusterName: ""

# The content of whydns-config, as keys or as text. While empty, the chart leaves that ConfigMap to you.
config: {}

# Empty makes and uses the class whydns.
priorityClassName: ""

ports:
  # The Service's port is 8080 whatever the aggregator listens on.
  http: 8080
  # In place of http when the aggregator is on the host network.
  hostHttp: 9851
  grpc: 9850
  echo: 9853
  relay: 9854
  health: 9855

aggregator:
  image: { name: whydns-aggregator, digest: "" }
  # For when pods get no network. A port-forward then needs the API token too.
  hostNetwork: false
  # For up to 100 nodes. docs/figures.md has the sizes for more.
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 1Gi }
  nodeSelector:
    kubernetes.io/os: linux
  affinity: &realNodes
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - { key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate] }
              - { key: type, operator: NotIn, values: [virtual-kubelet] }
  # Unlike the agents it does not tolerate everything, or it would return to a dead or draining node.
  tolerations:
    - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
    - { key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
    - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
    - { key: CriticalAddonsOnly, operator: Exists }
  podLabels: {}
  podAnnotations: {}
  env: []

# Both DaemonSets.
agent:
  image: { name: whydns-agent, digest: "" }
  maxUnavailable: 10%
  # No CPU limit: throttling would be measured as network latency.
  resources:
    requests: { cpu: 10m, memory: 48Mi }
    # For the one host agent that relays a whole large cluster. The kernel's memory for its sockets counts too.
    limits: { memory: 256Mi }
  nodeSelector:
    kubernetes.io/os: linux
  affinity: *realNodes
  tolerations:
    - operator: Exists
  podLabels: {}
  podAnnotations: {}
  env: []

networkPolicy:
  enabled: true

onCall:
  # Who gets the Role whydns-on-call, such as { kind: Group, name: sre }.
  subjects: []

# These two need the Prometheus Operator. Set the labels by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# ConfigMaps for Grafana's sidecar.
dashboards:
  enabled: false
  # Empty means whydns's own.
  namespace: ""
  labels:
    grafana_dashboard: "1"
