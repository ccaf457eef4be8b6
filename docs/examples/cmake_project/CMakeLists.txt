# A project that checks its own atomics with `ctest -L stress`. Configure it with one of:
#   -DCMAKE_PREFIX_PATH=UNPACKED_PACKAGE
#   -DATOMCHECK_GIT=URL
cmake_minimum_required(VERSION 3.25)
project(my_kernels LANGUAGES CXX)

if(ATOMCHECK_GIT)
  include(FetchContent)
  FetchContent_Declare(atomcheck GIT_REPOSITORY "${ATOMCHECK_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(atomcheck)
else()
  find_package(atomcheck REQUIRED)
endif()

add_library(my_kernels INTERFACE)
target_include_directories(my_kernels INTERFACE .)
target_link_libraries(my_kernels INTERFACE atomcheck::atomics)

enable_testing()
atomcheck_add_tests(MANIFEST atomics.toml LABELS stress LIBRARIES my_kernels)
