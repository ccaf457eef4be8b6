atomcheck_module(USES campaign)
