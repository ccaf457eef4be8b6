atomcheck_module(USES support)
