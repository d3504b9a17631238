# An overlay cut, which the operator mutes. A later edit spoils the config.
. "$HERE/config.sh"
. "$HERE/cases/overlay-cut.sh"
mute() { configure <<<"mutes: [{code: $code, node: $node, reason: recabling}]"; }
spoil() { configure <<<$'airGap: false\npaused: maybe'; }
repair() { undrop; }
