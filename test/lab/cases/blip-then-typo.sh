# The typo of corefile-typo.sh. Before it, `blip` makes every replica deaf for 12 s.
. "$HERE/cases/corefile-typo.sh"
blip() {
  local pod netns=() each
  # Finding the pods first keeps the outage to its 12 s on a busy machine.
  for pod in $(pods kube-system -l k8s-app=kube-dns); do netns+=("$(lab netns kube-system "$pod")"); done
  for each in "${netns[@]}"; do nsenter --net="$each" nft "$(drop_rule input "$(to_port 53)")"; done
  sleep 12
  for each in "${netns[@]}"; do nsenter --net="$each" nft delete table inet fault; done
}
