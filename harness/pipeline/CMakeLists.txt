atomcheck_module(USES triage)
