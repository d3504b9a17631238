#!/usr/bin/env bash
# Installs Debian's Chromium, unless there is one on the PATH already.
set -euo pipefail

command -v chromium >/dev/null && exit 0
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 chromium fonts-dejavu-core
