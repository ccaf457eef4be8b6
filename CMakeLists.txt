cmake_minimum_required(VERSION 3.25)
project(atomcheck VERSION 0.1.0 LANGUAGES NONE)

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/wheel.cmake)
  return()
endif()
enable_language(CXX)

option(ATOMCHECK_HARNESS "Build the harness, not only the atomics library" ${PROJECT_IS_TOP_LEVEL})
option(ATOMCHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ATOMCHECK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/atomcheck_add_tests.cmake)

if(ATOMCHECK_HARNESS)
  include(cmake/dependencies.cmake)
  include(cmake/modules.cmake)
  enable_testing()
  add_subdirectory(harness)
  add_subdirectory(benchmarks/judge EXCLUDE_FROM_ALL)
  add_subdirectory(properties/fuzzers EXCLUDE_FROM_ALL)
endif()

add_subdirectory(atomics)

if(ATOMCHECK_HARNESS AND ATOMCHECK_TESTS)
  add_subdirectory(properties)
  add_subdirectory(benchmarks/mutation)
  add_subdirectory(cmake/tests)
endif()

if(ATOMCHECK_INSTALL)
  include(cmake/package.cmake)
endif()
