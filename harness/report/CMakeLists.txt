atomcheck_module(USES model)
