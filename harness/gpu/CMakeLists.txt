atomcheck_module(USES launch TEST_LINKS atomcheck_oracle)
atomcheck_embed_ptx(atomcheck_gpu implicit/kernels.cu gpu/implicit_kernels.h
  atomcheck::gpu::implicit_kernels_text -std=c++20 --expt-relaxed-constexpr)

# Lives beside whichever program starts it.
add_executable(atomcheck-gpu-worker worker/main.cpp worker/driver.cpp worker/context.cpp)
target_include_directories(atomcheck-gpu-worker SYSTEM PRIVATE "${ATOMCHECK_CUDA_INCLUDE_DIR}")
target_link_libraries(atomcheck-gpu-worker PRIVATE atomcheck_gpu atomcheck_ptx ${CMAKE_DL_LIBS})

if(ATOMCHECK_TESTS)
  add_library(fake_driver SHARED tests/fake_driver/fake_driver.cpp)
  target_include_directories(fake_driver SYSTEM PRIVATE "${ATOMCHECK_CUDA_INCLUDE_DIR}")
  set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_compile_definitions(gpu_tests PRIVATE FAKE_DRIVER_DIR="$<TARGET_FILE_DIR:fake_driver>"
    ATOMCHECK_NVCC="${ATOMCHECK_NVCC}" ATOMCHECK_CCBIN="${ATOMCHECK_CCBIN}")
  add_dependencies(gpu_tests atomcheck-gpu-worker fake_driver)
endif()
