# The nodes' search domain has a wildcard address, which catches every name with fewer than five dots.
code=search-domain-wildcard subject=corp.test
stage() { search_records "\$a * A $LB"; }
symptom() { [[ $(from_pod "$node" getent ahosts "$(fresh).example.com") == "$LB "* ]]; }
