# NodeLocal DNSCache's names and Corefile around plain CoreDNS. layouts.sh gives each node the address.
apiVersion: v1
kind: ConfigMap
metadata: { name: node-local-dns, namespace: kube-system }
data:
  Corefile: |
    cluster.local:53 in-addr.arpa:53 ip6.arpa:53 {
        errors
        cache {
            success 9984 30
            denial 9984 5
        }
        bind 169.254.20.10
        forward . 10.96.0.10 {
            force_tcp
        }
    }
    .:53 {
        errors
        cache 30
        bind 169.254.20.10
        forward . /etc/resolv.conf
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: node-local-dns, namespace: kube-system, labels: { k8s-app: node-local-dns } }
spec:
  selector: { matchLabels: { k8s-app: node-local-dns } }
  template:
    metadata: { labels: { k8s-app: node-local-dns } }
    spec:
      hostNetwork: true
      dnsPolicy: Default
      terminationGracePeriodSeconds: 1
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{ matchExpressions: [{ key: no-dns-cache, operator: DoesNotExist }] }]
      containers:
        - name: node-cache
          image: localhost/coredns:lab
          args: [-conf, /etc/coredns/Corefile]
          readinessProbe: { tcpSocket: { host: 169.254.20.10, port: 53 }, periodSeconds: 1 }
          volumeMounts: [{ name: config, mountPath: /etc/coredns }]
      volumes: [{ name: config, configMap: { name: node-local-dns } }]
