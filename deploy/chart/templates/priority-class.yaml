{{- if not .Values.priorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: whydns
  labels:
    app.kubernetes.io/name: whydns
value: 1000000
preemptionPolicy: Never
description: Keeps whydns running on a node under pressure, and never evicts a workload to make room for it.
{{- end }}
