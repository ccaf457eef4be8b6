atomcheck_module(USES codec engine judge)
