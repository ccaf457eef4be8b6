atomcheck_module(USES ir launch model ptx support LINKS Boost::headers z3::z3
                 TEST_LINKS atomcheck_oracle z3::z3)

# It evaluates each lemma on all 2^32 pairs.
set_source_files_properties(tests/lemmas_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
