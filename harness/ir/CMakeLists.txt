atomcheck_module(USES support TEST_LINKS mpfr::mpfr)
