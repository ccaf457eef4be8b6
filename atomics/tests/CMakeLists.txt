# Compile tests, and one test on a real GPU. The harness's own suites judge the results in depth.

function(atomics_test name label script)
  add_test(NAME atomics.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(atomics.${name} PROPERTIES
    LABELS ${label}
    SKIP_RETURN_CODE 77
    ENVIRONMENT "NVCC=${ATOMCHECK_NVCC};CCBIN=${ATOMCHECK_CCBIN}")
endfunction()

# One target for each set of code paths; the standards alternate.
atomics_test(compiles.sm_61.cxx17 unit compiles.sh 61 17)
atomics_test(compiles.sm_70.cxx20 unit compiles.sh 70 20)
atomics_test(compiles.sm_86.cxx17 unit compiles.sh 86 17)
atomics_test(compiles.sm_90.cxx20 unit compiles.sh 90 20)
atomics_test(compiles_beside_pytorch unit beside_pytorch.sh "${ATOMCHECK_PACKAGES}/include")
atomics_test(compiles_under_nvrtc unit under_nvrtc.sh "${ATOMCHECK_CUDA_INCLUDE_DIR}")
atomics_test(declares_nothing_global unit nothing_global.sh)
atomics_test(builds_as_cmake_target unit cmake_target.sh "${CMAKE_COMMAND}" "${CMAKE_GENERATOR}")

file(GLOB rejected CONFIGURE_DEPENDS rejected/*.cu)
foreach(source IN LISTS rejected)
  cmake_path(GET source STEM name)
  atomics_test(rejects.${name} unit rejects.sh "${source}")
endforeach()

atomics_test(matches_model_on_gpu gpu on_gpu.sh)
