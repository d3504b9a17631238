#!/usr/bin/env bash
# Installs helm and actionlint, which render the chart and check the workflows. Does nothing the second time.
set -euo pipefail
prefix=${HELM_TOOLS:-/var/tmp/whydns-helm}

[[ -x $prefix/bin/helm && -x $prefix/bin/actionlint ]] ||
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge kubernetes-helm actionlint
