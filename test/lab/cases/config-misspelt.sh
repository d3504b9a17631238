# A key of whydns's config is misspelt.
. "$HERE/config.sh"
code=config-invalid
stage() { configure <<<'airgap: true'; }
repair() { configure <<<'airGap: false'; }
symptom() { config_has airgap; }
