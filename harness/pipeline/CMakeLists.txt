atomcheck_module(USES compile triage)
