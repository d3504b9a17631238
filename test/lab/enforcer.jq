# Compiles a List of namespaces, nodes, pods and network policies into an nftables table that drops what they deny.
# It follows the API's own text, and shares nothing with whydns's evaluator. It knows only IPv4.
# Each match below is a stream of alternatives, so that joining two of them gives every combination.

def kind($kind): [.items[] | select(.kind == $kind)];
def ipv4: select(contains(":") | not);
def picks($selector): (.metadata.labels // {}) as $labels
  | all(($selector.matchLabels // {}) | to_entries[]; $labels[.key] == .value)
    and all($selector.matchExpressions[]?; $labels[.key] as $value | {
      In: any(.values[]?; . == $value), NotIn: all(.values[]?; . != $value),
      Exists: ($value != null), DoesNotExist: ($value == null)
    }[.operator]);
def among($field): if length > 0 then "ip \($field) { \(unique | join(", ")) }" else empty end;
def port($protocol; $first; $last): ($protocol // "TCP" | ascii_downcase) as $name
  | if $first == null then "meta l4proto \($name)"
    elif ($last // $first) == $first then "\($name) dport \($first)"
    else "\($name) dport \($first)-\($last)" end;
def any_or(match): if (. // []) == [] then "" else .[] | match end;

kind("Namespace") as $namespaces
| kind("Node") as $nodes
| [kind("Pod")[] | select(.status.podIP and (.spec.hostNetwork | not) and (.status.phase | IN("Pending", "Running")))] as $pods
| kind("NetworkPolicy") as $ordinary
| (kind("AdminNetworkPolicy") + [kind("ClusterNetworkPolicy")[] | select(.spec.tier == "Admin")]) as $admin
| ([kind("ClusterNetworkPolicy")[] | select(.spec.tier == "Baseline")] + kind("BaselineAdminNetworkPolicy")) as $baseline
|

def spaces($selector): [$namespaces[] | select(picks($selector)) | .metadata.name];
def addresses($spaces; $selector):
  [$pods[] | select((.metadata.namespace | IN($spaces[])) and picks($selector)) | .status.podIPs[].ip | ipv4];
def named($name; $protocol): $pods[] | (.status.podIPs[].ip | ipv4) as $address | .spec.containers[].ports[]?
  | select(.name == $name and .protocol == ($protocol // .protocol))
  | "ip daddr \($address) \(port(.protocol; .containerPort; null))";

def ordinary_peer($home; $field):
  if .ipBlock then .ipBlock | "ip \($field) \(.cidr | ipv4)" + ([.except[]? | " ip \($field) != \(.)"] | join(""))
  else addresses(if .namespaceSelector then spaces(.namespaceSelector) else [$home] end; .podSelector) | among($field) end;
def ordinary_port: if (.port | type) == "string" then named(.port; .protocol) else port(.protocol; .port; .endPort) end;

def cluster_peer($field):
  if .namespaces then addresses(spaces(.namespaces); {})
  elif .pods then addresses(spaces(.pods.namespaceSelector); .pods.podSelector)
  elif .nodes then .nodes as $selector | [$nodes[] | select(picks($selector)) | .status.addresses[] | select(.type | endswith("IP")) | .address | ipv4]
  elif .networks then .networks[] | [ipv4]
  else error("the lab does not enforce this peer: \(.)") end | among($field);
def cluster_port:
  if .namedPort // .destinationNamedPort then named(.namedPort // .destinationNamedPort; null)
  elif .portNumber then .portNumber | port(.protocol; .port; null)
  elif .portRange then .portRange | port(.protocol; .start; .end)
  else to_entries[] | .value.destinationPort as $port | port(.key; $port.number // $port.range.start; $port.range.end) end;

def tier($side): sort_by(.spec.priority // 1001)[].spec | (.subject | cluster_peer($side.own)) as $subject | .[$side.name][]?
  | "\($subject) \(.[$side.peers][] | cluster_peer($side.other)) \(.ports // .protocols | any_or(cluster_port)) "
    + {Allow: "accept", Accept: "accept", Deny: "drop", Pass: "return"}[.action];
def isolating($side): $ordinary[] | select(any(.spec.policyTypes[]; ascii_downcase == $side.name))
  | .subject = (addresses([.metadata.namespace]; .spec.podSelector) | among($side.own));

"add table inet policies", "delete table inet policies", "table inet policies {",
(({name: "egress", peers: "to", own: "saddr", other: "daddr"}, {name: "ingress", peers: "from", own: "daddr", other: "saddr"}) as $side
  | "chain admin_\($side.name) {", ($admin | tier($side)), "}",
    "chain baseline_\($side.name) {", ($baseline | tier($side)), "}",
    # The forward hook sees a Service's backend and not its address, and no traffic between a pod and its own node.
    "chain judge_\($side.name) {", "type filter hook forward priority 10;",
    "ct direction reply accept", "ct state related accept",
    "jump admin_\($side.name)",
    (isolating($side) | .subject as $subject | .metadata.namespace as $home | .spec[$side.name][]?
      | "\($subject) \(.[$side.peers] | any_or(ordinary_peer($home; $side.other))) \(.ports | any_or(ordinary_port)) accept"),
    (isolating($side) | "\(.subject) drop"),
    "jump baseline_\($side.name)", "}"),
"}"
