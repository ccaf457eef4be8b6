# What cmake --install and CPack put in a package. Every path in it is relative, so it can move.

install(DIRECTORY atomics/include/ DESTINATION include)
install(TARGETS atomcheck_atomics EXPORT atomcheck INCLUDES DESTINATION include)

if(ATOMCHECK_HARNESS)
  set_target_properties(atomcheck atomcheck-gpu-worker PROPERTIES
    INSTALL_RPATH "$ORIGIN/../lib/atomcheck")
  install(TARGETS atomcheck EXPORT atomcheck RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
  install(TARGETS atomcheck-gpu-worker RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
  # The C library stays the machine's own, since its GPU driver was built against it.
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/atomcheck
    PRE_EXCLUDE_REGEXES "^lib(c|m|dl|rt|pthread)\\.so" "^ld-linux")
endif()

# The manual, and all that it links to.
install(DIRECTORY docs fleet manifests DESTINATION share/atomcheck USE_SOURCE_PERMISSIONS
  COMPONENT docs)
install(DIRECTORY benchmarks DESTINATION share/atomcheck COMPONENT docs
  FILES_MATCHING PATTERN *.csv)
install(FILES LICENSE README.md DESTINATION share/atomcheck COMPONENT docs)

include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/atomcheckConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT atomcheck NAMESPACE atomcheck:: FILE atomcheckTargets.cmake
  DESTINATION lib/cmake/atomcheck)
install(FILES cmake/atomcheckConfig.cmake cmake/atomcheck_add_tests.cmake
  cmake/atomcheck_list_tests.cmake "${PROJECT_BINARY_DIR}/package/atomcheckConfigVersion.cmake"
  DESTINATION lib/cmake/atomcheck)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_FILE_NAME "atomcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
