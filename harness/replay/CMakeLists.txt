atomcheck_module(USES pipeline)
