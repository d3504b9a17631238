# Somebody asks about a host before making its Ingress, or its record.
code=host-record-missing subject=planned.example.com
stage() { :; }
repair() { record "planned A $LB"; }
symptom() { answers node1 NXDOMAIN "$subject"; }
