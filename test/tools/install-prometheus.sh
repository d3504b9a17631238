#!/bin/sh
# Unpacks prometheus and promtool from Debian's packages. Installing those would also start a service.
# Run it as root, as often as you like.
set -eu
prefix=${PROMETHEUS_TOOLS:-/var/tmp/whydns-prometheus}
[ -x "$prefix/usr/bin/prometheus" ] && [ -x "$prefix/usr/bin/promtool" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
chown _apt .
apt-get -o DPkg::Lock::Timeout=180 update -qq
apt-get -o DPkg::Lock::Timeout=180 download -qq prometheus
# Some releases of Debian package promtool apart.
dpkg-deb -c prometheus_*.deb >contents
grep -q 'bin/promtool$' contents || apt-get -o DPkg::Lock::Timeout=180 download -qq promtool
mkdir -p "$prefix"
for package in *.deb; do dpkg-deb -x "$package" "$prefix"; done
