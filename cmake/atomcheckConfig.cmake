# What find_package(atomcheck) reads. It needs no other package.

include("${CMAKE_CURRENT_LIST_DIR}/atomcheckTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/atomcheck_add_tests.cmake")

# Asking for a CUDA feature is an error in a project that has not enabled the language.
if(CMAKE_CUDA_COMPILER_LOADED)
  set_property(TARGET atomcheck::atomics PROPERTY INTERFACE_COMPILE_FEATURES cuda_std_17)
endif()
