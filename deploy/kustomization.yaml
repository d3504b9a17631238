# Set your images here, or in an overlay that lists this folder as a resource. Then: kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - whydns.yaml
images:
  - name: localhost/whydns-agent
    newName: localhost/whydns-agent
  - name: localhost/whydns-aggregator
    newName: localhost/whydns-aggregator
