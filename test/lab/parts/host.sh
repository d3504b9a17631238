# A host: a set of namespaces, and the programs that run in it.

# Runs a command inside a host: its network, mounts, hostname and process table.
on() { local host=$1; shift; nsenter -t "$(cat "$LAB/$host/init.pid")" -n -m -u -p --wd="$PWD" "$@"; }
# The same in place of this process, so that killing it ends the command too.
enter() {
  [[ -f $LAB/${1:-}/init.pid ]] || { echo "lab: no host '${1:-}'; is the lab up?" >&2; exit 2; }
  exec nsenter -t "$(cat "$LAB/$1/init.pid")" -n -m -u -p --wd="$PWD" setpriv --pdeathsig TERM "${@:2}"
}
daemon() {
  local host=$1 name=$2; shift 2
  on "$host" setsid -f sh -c 'echo $$ >"/run/$0.pid"; exec "$@"' "$name" "$@" </dev/null >>"$LAB/$host/$name.log" 2>&1
}
stop() {
  local host=$1 name; shift
  for name; do
    on "$host" sh -c 'test -f "$0" || exit 0; pid=$(cat "$0"); rm "$0"; kill -KILL "$pid"
      while kill -0 "$pid"; do sleep 0.05; done' "/run/$name.pid" 2>/dev/null
  done
}

# First process of a host. Killing it ends everything that runs there.
host_init() {
  local host=$1 dir=$LAB/$1 path
  read -r path _ </proc/self/stat
  echo "$path" >"$dir/init.pid"
  mount -t proc proc /proc
  hostname "$host"
  for path in run:/run log:/var/log kubelet:/var/lib/kubelet cni:/var/lib/cni; do
    mkdir -p "$dir/fs/${path%%:*}" "${path#*:}"
    mount --bind "$dir/fs/${path%%:*}" "${path#*:}"
  done
  mount --bind "$dir/resolv.conf" /etc/resolv.conf
  mount --bind "$dir/hosts" /etc/hosts
  # The kubelet wants these machine-wide settings: show it what it wants and change nothing.
  for path in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
    echo "${path#*=}" >"$dir/fs/${path//[\/=]/_}"
    mount --bind "$dir/fs/${path//[\/=]/_}" "/proc/sys/${path%=*}"
  done
  # Read-only cgroups keep every container inside the caller's own cgroup.
  for path in $(findmnt -rn -t cgroup,cgroup2 -o TARGET); do mount -o remount,bind,ro "$path"; done
  mount --make-rshared /
  touch /run/lab-host "$dir/ready"
  while :; do sleep infinity & wait; done
}

# add_host NAME LAST-NUMBER
add_host() {
  local host=$1 number=$2 dir=$LAB/$1 pid
  mkdir -p "$dir"
  printf 'nameserver %s\nsearch corp.test\n' "$(address_of 1)" >"$dir/resolv.conf"
  echo '127.0.0.1 localhost' >"$dir/hosts"
  setsid unshare --net --mount --uts --pid --fork --kill-child "$SELF" _init "$host" \
    </dev/null >"$dir/init.log" 2>&1 &
  await "host $host" test -e "$dir/ready"
  pid=$(cat "$dir/init.pid")
  on "$host" ip link set lo up
  # Duplicate address detection would keep each new address unusable for a second or two.
  ! has_ipv6 || on "$host" sysctl -qw net.ipv6.conf.{all,default}.accept_dad=0
  if [[ $host == world ]]; then
    # With no address of its own, a bridge takes that of its lowest port, and a new port would cut hosts off from it.
    on world sh -ec "ip link add lan address 02:00:00:00:77:01 type bridge; ip link set lan up"
    ! has_ipv4 || on world ip addr add "$NET.$number/24" dev lan
    ! has_ipv6 || on world sh -ec "ip addr add $NET6:$number/64 dev lan; sysctl -qw net.bridge.bridge-nf-call-ip6tables=0"
    return
  fi
  nsenter -t "$(cat "$LAB/world/init.pid")" -n ip link add "$host" up master lan type veth peer name eth0 netns "$pid"
  on "$host" ip link set eth0 up
  ! has_ipv4 || on "$host" sh -ec "ip addr add $NET.$number/24 dev eth0; ip route add default via $NET.1"
  ! has_ipv6 || on "$host" sh -ec "ip addr add $NET6:$number/64 dev eth0; ip -6 route add default via $NET6:1"
}

stop_host() {
  local file=$1 pid
  [[ -f $file ]] || return 0
  pid=$(cat "$file")
  grep -qsa _init "/proc/$pid/cmdline" || return 0
  kill -KILL "$pid"
  await "host $file to stop" test ! -e "/proc/$pid/ns/net"
}
