atomcheck_module(USES codec ir manifest model oracle ptx LINKS Boost::headers)

# The probe's sources travel inside the binary, as string literals.
set(embedded ../launch/abi.h ../launch/phase_abi.h ../launch/sweep_abi.h probe.cuh sweep.cuh
  types.cuh values.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
file(READ ../launch/abi.h abi_text)
file(READ ../launch/phase_abi.h phase_abi_text)
file(READ probe.cuh probe_text)
file(READ ../launch/sweep_abi.h sweep_abi_text)
file(READ sweep.cuh sweep_text)
file(READ types.cuh types_text)
file(READ values.cuh values_text)
configure_file(embedded.h.in generated/probe/embedded.h @ONLY)
target_include_directories(atomcheck_probe PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")

# PTX subjects are checked where there is no nvcc, so their probe is compiled now.
set(ptx_probe "${CMAKE_CURRENT_BINARY_DIR}/generated/ptx_probe")
add_custom_command(OUTPUT "${ptx_probe}.cpp"
  COMMAND "${ATOMCHECK_NVCC}" -ccbin "${ATOMCHECK_CCBIN}" -ptx -arch=compute_75
    -I "${PROJECT_SOURCE_DIR}/harness" -o "${ptx_probe}.ptx" ptx_probe.cu
  COMMAND "${CMAKE_COMMAND}" "-Dstem=${ptx_probe}" -P embed_ptx_probe.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS ptx_probe.cu embed_ptx_probe.cmake ${embedded} VERBATIM)
target_sources(atomcheck_probe PRIVATE "${ptx_probe}.cpp")
set_source_files_properties("${ptx_probe}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
