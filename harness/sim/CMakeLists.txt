atomcheck_module(USES ir launch TEST_LINKS atomcheck_ptx)
