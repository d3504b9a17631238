# A forgotten rewrite in the Corefile sends one Service's name to one that is gone. No cause describes this.
code=unexplained-failure subject=web.lab.svc.cluster.local
stage() { corefile "s/^\( *\)ready$/&\n\1rewrite name exact $subject gone.lab.svc.cluster.local/"; }
heal() { corefile ''; }
symptom() { answers "$node" NXDOMAIN "$subject" && answers "$node" NOERROR kubernetes.default.svc.cluster.local; }
