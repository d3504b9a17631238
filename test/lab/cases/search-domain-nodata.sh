# A wildcard for mail makes every name under the search domain exist, with no address. musl stops searching there.
code=search-domain-nodata subject=corp.test
stage() { search_records '$a * TXT "v=spf1 -all"'; }
symptom() { [[ $(ask "$node" "$(fresh).example.com.corp.test") == *'status: NOERROR'*'ANSWER: 0,'* ]]; }
