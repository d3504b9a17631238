# The tools that the lab needs, and the images that it builds and loads.

install_tools() {
  local debs=(iproute2 nftables iptables conntrack containerd runc containernetworking-plugins
    buildah busybox-static curl bind9-dnsutils nginx-light openssl jq netcat-openbsd iputils-ping tcpdump procps ethtool)
  dpkg -s "${debs[@]}" >/dev/null 2>&1 || {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debs[@]}" >/dev/null
  }
  [[ -x $TOOLS/bin/kubelet ]] || micromamba create -y -q -p "$TOOLS" -c conda-forge \
    kubernetes-{server,node,client}=1.34 etcd coredns
  mkdir -p "$TOOLS/images"
  [[ -f $TOOLS/images/pause.tar ]] || single_binary_image pause /bin/busybox sleep inf
  [[ -f $TOOLS/images/coredns.tar ]] || single_binary_image coredns "$TOOLS/bin/coredns"
}

builder() { buildah --root "$TOOLS/storage" --storage-driver vfs "$@"; }

single_binary_image() {
  local name=$1 binary=$2 container; shift 2
  container=$(builder from scratch)
  builder copy -q "$container" "$binary" "/${binary##*/}"
  builder config --entrypoint "$(jq -cn '$ARGS.positional' --args "/${binary##*/}" "$@")" "$container"
  builder commit -q --rm "$container" "docker-archive:$TOOLS/images/$name.tar:localhost/$name:lab" >/dev/null
}

# No registry is reachable, so the usual Node base images get local stand-ins: the same names,
# paths and users around conda-forge's Node 24.
node_base_images() {
  local root=$TOOLS/node-root container
  builder inspect --type image "$DISTROLESS" >/dev/null 2>&1 && return
  rm -rf "$root"
  micromamba create -y -q --always-copy -p "$root/nodejs" -c conda-forge nodejs=24 >/dev/null
  rm -rf "$root"/nodejs/{include,share,conda-meta} "$root"/nodejs/lib/*.a
  mkdir -p "$root"/{etc,home/node,home/nonroot} && install -d -m 1777 "$root/tmp"
  cp -L --parents /lib64/ld-linux* /lib/*-linux-gnu/lib{c,m,dl,rt,pthread,resolv}.so.[0-9] "$root"
  printf '%s\n' root:x:0:0::/root:/bin/sh node:x:1000:1000::/home/node:/bin/sh \
    nonroot:x:65532:65532::/home/nonroot:/sbin/nologin >"$root/etc/passwd"
  printf '%s\n' root:x:0: node:x:1000: nonroot:x:65532: >"$root/etc/group"

  container=$(builder from scratch)
  builder copy -q "$container" "$root" /
  builder copy -q "$container" /bin/busybox /bin/busybox
  builder run --isolation chroot "$container" /bin/busybox sh -ec '/bin/busybox mkdir -p /usr/bin /usr/sbin /sbin /usr/local/bin
    /bin/busybox --install -s; chown 1000:1000 /home/node; ln -s /nodejs/bin/node /nodejs/bin/npm /nodejs/bin/npx /usr/local/bin
    sed -i "1s|.*|#!/usr/bin/env node|" /nodejs/lib/node_modules/npm/bin/np?-cli.js'
  builder config --env PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/nodejs/bin "$container"
  builder commit -q --rm "$container" docker.io/library/node:24-slim >/dev/null

  container=$(builder from scratch)
  rmdir "$root/home/nonroot"
  builder copy -q "$container" "$root" /
  builder copy -q --chown 65532:65532 "$container" "$root/home/node" /home/nonroot
  builder config --entrypoint '["/nodejs/bin/node"]' --user 65532 --workingdir /home/nonroot "$container"
  builder commit -q --rm "$container" "$DISTROLESS" >/dev/null
  rm -rf "$root"
}

# Builds a Dockerfile with the current folder as context, and loads the image if a cluster is up.
build() {
  local dockerfile=$1 tag=$2 archive ca mounts=()
  install_tools
  # Labs share the image store, where one build would prune or retag another's layers.
  exec 9>"$TOOLS/build.lock"
  flock 9
  node_base_images
  # RUN steps reach the npm registry the way this machine does; none of this enters the image.
  ca=$(npm config get cafile)
  [[ ! -f $ca ]] || mounts+=(-v "$ca:$ca:ro" -v "$(npm config get globalconfig):/nodejs/etc/npmrc:ro")
  [[ ! -d ~/.npm ]] || mounts+=(-v ~/.npm:/root/.npm)
  builder build --isolation chroot --pull-never --format docker "${mounts[@]}" "${@:3}" -f "$dockerfile" -t "$tag" .
  if [[ -f $LAB/nodes ]]; then
    archive=$(mktemp -u)
    builder push -q "$tag" "docker-archive:$archive:$tag"
    load "$archive"
    rm "$archive"
  fi
  builder rmi --prune >/dev/null
}

load() {
  local imports=() pid
  for n in $(seq "$(node_count)"); do
    on "node$n" ctr -n k8s.io images import - <"$1" >/dev/null &
    imports+=($!)
  done
  for pid in "${imports[@]}"; do wait "$pid"; done
}
