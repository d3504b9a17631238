#!/bin/sh
# Installs what `npm run test:differential` needs on Debian. Run it as root, as often as you like.
set -eu

go_prefix=/var/tmp/whydns-go

missing=
for package in gcc libc6-dev musl-tools iproute2 util-linux mount hostname openssl pebble nginx-light; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
if [ -n "$missing" ]; then
  apt-get -o DPkg::Lock::Timeout=120 update -qq
  # shellcheck disable=SC2086 # one word a package
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 install -qq -y --no-install-recommends $missing
fi

# Debian's Go is years older than the resolver that is modelled.
if [ ! -x "$go_prefix/bin/go" ]; then
  if ! command -v micromamba >/dev/null; then
    echo 'micromamba is needed to install Go. Put it on the PATH and run this again.' >&2
    exit 1
  fi
  micromamba create -q -y -p "$go_prefix" --override-channels -c conda-forge 'go-nocgo>=1.24'
fi
