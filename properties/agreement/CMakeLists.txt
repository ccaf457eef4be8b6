# What the agreement suites run. Unlike them it is optimised, since it handles every operand.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(atomcheck_agreement STATIC ${sources})
target_include_directories(atomcheck_agreement PUBLIC ..)
target_link_libraries(atomcheck_agreement PUBLIC atomcheck_manifest atomcheck_prove)
target_compile_options(atomcheck_agreement PRIVATE -O1)

add_executable(compare_bounds EXCLUDE_FROM_ALL bounds/main.cpp
  "${PROJECT_SOURCE_DIR}/harness/gpu/worker/driver.cpp")
target_include_directories(compare_bounds SYSTEM PRIVATE "${ATOMCHECK_CUDA_INCLUDE_DIR}")
target_link_libraries(compare_bounds PRIVATE atomcheck_manifest atomcheck_prove ${CMAKE_DL_LIBS})
