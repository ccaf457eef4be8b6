# The header-only library. It needs neither the harness nor the CUDA language to be configured.
cmake_minimum_required(VERSION 3.25)
project(atomcheck_atomics LANGUAGES NONE)

add_library(atomcheck_atomics INTERFACE)
add_library(atomcheck::atomics ALIAS atomcheck_atomics)
set_target_properties(atomcheck_atomics PROPERTIES EXPORT_NAME atomics)
target_include_directories(atomcheck_atomics INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
# Asking for a CUDA feature is an error in a project that has not enabled the language.
target_compile_features(atomcheck_atomics INTERFACE
  $<$<BOOL:${CMAKE_CUDA_COMPILER_LOADED}>:cuda_std_17>)

if(ATOMCHECK_TESTS AND ATOMCHECK_NVCC)
  add_subdirectory(tests)
endif()
