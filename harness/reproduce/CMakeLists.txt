atomcheck_module(USES compile oracle report)
