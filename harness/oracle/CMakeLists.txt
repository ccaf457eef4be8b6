atomcheck_module(USES model LINKS Boost::headers TEST_LINKS mpfr::mpfr rapidcheck::rapidcheck)
