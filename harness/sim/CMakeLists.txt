atomcheck_module(USES ir launch)
