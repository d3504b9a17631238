# What a case may use to stage whydns's own config.
# configure: standard input becomes config.yaml.
configure() {
  kubectl -n whydns create configmap whydns-config --from-literal="config.yaml=$(cat)" --dry-run=client -o yaml |
    kubectl apply -f -
}
unconfigure() { kubectl -n whydns delete configmap whydns-config --ignore-not-found; }
config_has() { [[ $(kubectl -n whydns get configmap whydns-config -o 'jsonpath={.data.config\.yaml}') == *"$1"* ]]; }
heal() { unconfigure; }
