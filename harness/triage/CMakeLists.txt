atomcheck_module(USES engine judge oracle results LINKS Boost::headers)
