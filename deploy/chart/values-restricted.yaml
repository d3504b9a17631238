# For a cluster that allows no host network and no Role in kube-system, such as GKE Autopilot.
hostAgents:
  enabled: false
systemRoles:
  enabled: false

# Autopilot admits node affinity only on a list of labels, which lacks those of Fargate and virtual nodes.
aggregator:
  affinity: null
agent:
  affinity: null
