atomcheck_module(USES model LINKS Boost::headers)
