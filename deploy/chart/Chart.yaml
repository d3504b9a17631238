apiVersion: v2
name: whydns
description: Names the root cause when DNS or connectivity breaks in a Kubernetes cluster
type: application
version: 0.1.0
appVersion: 0.1.0
annotations:
  licenses: Apache-2.0
