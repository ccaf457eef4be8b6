atomcheck_module(USES ir)
