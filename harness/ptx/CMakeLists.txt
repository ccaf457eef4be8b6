atomcheck_module(USES ir)

if(TARGET ptx_tests)
  target_compile_definitions(ptx_tests PRIVATE ATOMCHECK_NVCC="${ATOMCHECK_NVCC}")
endif()
