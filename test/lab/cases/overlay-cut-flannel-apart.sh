# The same cut, with flannel in the namespace of its own manifest, where whydns may not list pods.
FLANNEL_NAMESPACE=kube-flannel
source "$HERE/cases/overlay-cut-flannel.sh"
