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

atomcheck_embed_ptx(atomcheck_probe ptx_probe.cu probe/embedded.h
  atomcheck::probe::embedded::ptx_probe_text)
