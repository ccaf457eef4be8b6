atomcheck_module(USES codec engine judge TEST_LINKS rapidcheck::rapidcheck)
