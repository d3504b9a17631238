# The aggregator is built from the commit OTHER_REVISION.
. "$HERE/own-pods.sh"
run_image() { kubectl -n whydns set image deployment/whydns-aggregator "aggregator=$1"; await_aggregator; }
stage() { local tag; tag=$(build_other aggregator); run_image "$tag"; }
heal() { run_image "$(usual_image aggregator)"; }
symptom() { [[ $(kubectl -n whydns get pod -l "$AGGREGATOR" -o 'jsonpath={..containers[0].image}') != "$(usual_image aggregator)" ]]; }
