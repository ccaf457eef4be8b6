# One folder, one target: a module's sources and its unit tests are found, never listed.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# A bundle keeps its libraries beside its programs.
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")
add_link_options(LINKER:--disable-new-dtags)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(ATOMCHECK_WERROR "Treat compiler warnings as errors" OFF)

add_library(atomcheck_options INTERFACE)
target_include_directories(atomcheck_options INTERFACE "${PROJECT_SOURCE_DIR}/harness")
target_link_libraries(atomcheck_options INTERFACE fmt::fmt Threads::Threads)
# Fusing would round once where the simulated instructions round twice.
target_compile_options(atomcheck_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
  $<$<BOOL:${ATOMCHECK_WERROR}>:-Werror>)

# atomcheck_test_program(NAME SOURCES file... LINKS target...)
function(atomcheck_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINKS} GTest::gmock GTest::gtest_main)
  # Tests spend their time in the libraries, so optimising them only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE
    ATOMCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ATOMCHECK_PACKAGES="${ATOMCHECK_PACKAGES}")
endfunction()

# atomcheck_module(USES module... [LINKS library...] [TEST_LINKS target...])
# Makes atomcheck_<folder> from the folder's sources, and <folder>_tests from its tests/.
# Test suites whose names start with "Exhaustive" get that ctest label.
function(atomcheck_module)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "USES;LINKS;TEST_LINKS")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  list(TRANSFORM arg_USES PREPEND atomcheck_)

  add_library(atomcheck_${name} STATIC ${sources})
  target_link_libraries(atomcheck_${name} PUBLIC atomcheck_options ${arg_USES} PRIVATE ${arg_LINKS})

  if(ATOMCHECK_TESTS AND tests)
    atomcheck_test_program(${name}_tests SOURCES ${tests} LINKS atomcheck_${name} ${arg_TEST_LINKS})
    gtest_discover_tests(${name}_tests TEST_PREFIX "${name}." TEST_FILTER "-Exhaustive*"
      DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS unit)
    gtest_discover_tests(${name}_tests TEST_PREFIX "${name}." TEST_FILTER "Exhaustive*"
      DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS exhaustive)
  endif()
endfunction()

# atomcheck_embed_ptx(TARGET SOURCE HEADER VARIABLE [nvcc flag...])
# Compiles the source now, for programs that must run where there is no nvcc.
function(atomcheck_embed_ptx target source header variable)
  cmake_path(GET source STEM name)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/generated")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_ptx.cmake")
  add_custom_command(OUTPUT "${stem}.cpp"
    COMMAND "${ATOMCHECK_NVCC}" -ccbin "${ATOMCHECK_CCBIN}" -ptx -arch=compute_75 ${ARGN}
      -I "${PROJECT_SOURCE_DIR}/harness" -MD -MF "${stem}.d" -MT "${stem}.cpp"
      -o "${stem}.ptx" "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    COMMAND "${CMAKE_COMMAND}" "-Dstem=${stem}" "-Dheader=${header}" "-Dvariable=${variable}"
      -P "${script}"
    DEPENDS "${source}" "${script}" DEPFILE "${stem}.d" VERBATIM)
  target_sources(${target} PRIVATE "${stem}.cpp")
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
