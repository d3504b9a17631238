# The host's zone is delegated to a secondary that has never managed to transfer it. Other zones work.
code=host-lookup-fails subject=www.lame-shop.dev
stage() {
  echo "lame-shop NS ns.example.com." >>"$WORLD/dev.zone"
  { cat "$WORLD/root.zone"; echo "www A $LB"; } >"$WORLD/lame-shop.dev.zone"
  printf 'lame-shop.dev {\n  secondary {\n    transfer from %s:5300\n  }\n}\n' "$LB" >>"$WORLD/Corefile"
  serve_solver; issuing "$subject"
}
repair() { sed -i '/secondary {/,/}/c\  file lame-shop.dev.zone' "$WORLD/Corefile"; lab reload; }
symptom() { answers node1 SERVFAIL "$subject" && answers node1 NXDOMAIN "$(fresh).example.com"; }
