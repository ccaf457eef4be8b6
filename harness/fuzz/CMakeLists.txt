atomcheck_module(USES check replay TEST_LINKS atomcheck_manifest)
