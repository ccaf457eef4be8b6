atomcheck_module(USES check symbolic)
