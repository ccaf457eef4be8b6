# One libFuzzer program for each reader. They need clang, so only run.sh builds them.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM reader)
  add_executable(fuzz_${reader} ${source})
  target_link_libraries(fuzz_${reader} PRIVATE atomcheck_manifest atomcheck_ptx atomcheck_report)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
