# Services and pods with every mistake that the scenario service-names expects whydns to name, and their healthy twins.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: { name: orders-a, namespace: shop, labels: { app: orders } }
    spec: &plain
      terminationGracePeriodSeconds: 0
      containers: [{ name: app, image: "localhost/pause:lab", ports: [{ name: web, containerPort: 8080 }] }]
  - apiVersion: v1
    kind: Pod
    metadata: { name: sick-a, namespace: shop, labels: { app: sick } }
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{ name: app, image: "localhost/pause:lab", readinessProbe: { tcpSocket: { port: 8080 } } }]
  - apiVersion: v1
    kind: Pod
    metadata: { name: policy-default, namespace: shop }
    spec: { <<: *plain, dnsPolicy: Default }
  - apiVersion: v1
    kind: Pod
    metadata: { name: on-host, namespace: shop }
    spec:
      { terminationGracePeriodSeconds: 0, hostNetwork: true, containers: [{ name: app, image: "localhost/pause:lab" }] }
  - apiVersion: v1
    kind: Pod
    metadata: { name: no-searches, namespace: shop }
    spec: { <<: *plain, dnsPolicy: None, dnsConfig: { nameservers: [10.96.0.10] } }
  - apiVersion: v1
    kind: Pod
    metadata: { name: own-server, namespace: shop }
    spec: { <<: *plain, dnsPolicy: None, dnsConfig: { nameservers: [192.168.77.1] } }
  - apiVersion: v1
    kind: Pod
    metadata: { name: aliased, namespace: shop }
    spec:
      <<: *plain
      dnsConfig: { options: [{ name: ndots, value: "1" }] }
      hostAliases: [{ ip: 192.168.77.2, hostnames: [orders, legacy.example.com] }]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: { name: db, namespace: shop }
    spec:
      serviceName: db-peers
      selector: { matchLabels: { app: db } }
      template: { metadata: { labels: { app: db } }, spec: *plain }
  - apiVersion: v1
    kind: Service
    metadata: { name: db, namespace: shop }
    spec: { clusterIP: None, selector: { app: db } }
  - apiVersion: v1
    kind: Service
    metadata: { name: orders, namespace: shop }
    spec: { selector: { app: orders }, ports: [{ port: 80, targetPort: web }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: mislabelled, namespace: shop }
    spec: { selector: { app: order }, ports: [{ port: 80 }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: misported, namespace: shop }
    spec: { selector: { app: orders }, ports: [{ port: 80, targetPort: http }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: sick, namespace: shop }
    spec: { selector: { app: sick }, ports: [{ port: 80 }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: sick-peers, namespace: shop }
    spec: { clusterIP: None, selector: { app: sick } }
  - apiVersion: v1
    kind: Service
    metadata: { name: manual, namespace: shop }
    spec: { ports: [{ port: 80 }] }
  - apiVersion: v1
    kind: Service
    metadata: { name: to-address, namespace: shop }
    spec: { type: ExternalName, externalName: 192.168.77.2 }
  - apiVersion: v1
    kind: Service
    metadata: { name: to-nowhere, namespace: shop }
    spec: { type: ExternalName, externalName: gone.example.com }
  - apiVersion: v1
    kind: Service
    metadata: { name: to-short, namespace: shop }
    spec: { type: ExternalName, externalName: web.lab }
  - apiVersion: v1
    kind: Service
    metadata: { name: to-web, namespace: shop }
    spec: { type: ExternalName, externalName: web.lab.svc.cluster.local }
