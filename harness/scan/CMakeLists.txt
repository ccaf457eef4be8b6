atomcheck_module(USES engine manifest report results TEST_LINKS atomcheck_check
  LINKS Boost::headers ${CMAKE_DL_LIBS})

# Only a scan opens it, so the build does without.
file(GLOB llvm_folders /usr/lib/llvm-*/lib)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_library(ATOMCHECK_LIBCLANG NAMES libclang.so.13 libclang.so.1 clang NAMES_PER_DIR
  PATHS ${llvm_folders} DOC "The libclang that scan opens unless ATOMCHECK_LIBCLANG names another")
target_compile_definitions(atomcheck_scan PRIVATE ATOMCHECK_LIBCLANG="${ATOMCHECK_LIBCLANG}")
