atomcheck_module(USES probe TEST_LINKS atomcheck_manifest rapidcheck::rapidcheck)

configure_file(built_in.h.in generated/compile/built_in.h @ONLY)
target_include_directories(atomcheck_compile PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
