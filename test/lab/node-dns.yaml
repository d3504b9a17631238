# A resolver on each node that reads the API itself. node-dns.sh gives each node the address, and fills it in here.
apiVersion: v1
kind: ConfigMap
metadata: { name: node-dns, namespace: kube-system }
data:
  Corefile: |
    .:53 {
        errors
        bind ADDRESS
        kubernetes cluster.local in-addr.arpa ip6.arpa
        forward . /etc/resolv.conf
        cache 30
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: node-dns, namespace: kube-system }
spec:
  selector: { matchLabels: { app: node-dns } }
  template:
    metadata: { labels: { app: node-dns } }
    spec:
      hostNetwork: true
      dnsPolicy: Default
      serviceAccountName: coredns
      terminationGracePeriodSeconds: 1
      containers:
        - name: resolver
          image: localhost/coredns:lab
          args: [-conf, /etc/coredns/Corefile]
          volumeMounts: [{ name: config, mountPath: /etc/coredns }]
      volumes: [{ name: config, configMap: { name: node-dns } }]
