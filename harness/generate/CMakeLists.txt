atomcheck_module(USES model oracle LINKS rapidcheck::rapidcheck TEST_LINKS rapidcheck::rapidcheck)
