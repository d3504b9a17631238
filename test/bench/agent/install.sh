#!/bin/sh
# Unpacks blackbox_exporter and dnsperf from Debian's packages, since installing the first would start a service.
# Adds CoreDNS to answer them, and the image's major version of Node, from conda-forge.
# Run it as root, as often as you like.
set -eu
prefix=${BENCH_TOOLS:-/var/tmp/whydns-bench}

[ -x "$prefix/conda/bin/node" ] || micromamba create -q -y -p "$prefix/conda" -c conda-forge nodejs=24 coredns
[ -x "$prefix/usr/bin/dnsperf" ] && [ -x "$prefix/usr/bin/prometheus-blackbox-exporter" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
chown _apt .
apt-get -o DPkg::Lock::Timeout=180 update -qq
libraries=$(apt-get -s --no-install-recommends install dnsperf | awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
# shellcheck disable=SC2086
apt-get -o DPkg::Lock::Timeout=180 download -qq prometheus-blackbox-exporter dnsperf $libraries
for package in *.deb; do dpkg-deb -x "$package" "$prefix"; done
