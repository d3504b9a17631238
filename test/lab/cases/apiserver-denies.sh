# The aggregator loses its permission to read EndpointSlices.
. "$HERE/control-plane.sh"
stage() { deny endpointslices; }
restore() { allow; }
heal() { restore; }
symptom() { ! kubectl get endpointslices -A "${AS_AGGREGATOR[@]}"; }
