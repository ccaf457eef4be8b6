atomcheck_module(USES model oracle TEST_LINKS rapidcheck::rapidcheck)
