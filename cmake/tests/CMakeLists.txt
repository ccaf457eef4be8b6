# The installed package: its docs, the example project, and the fleet's scripts.

add_test(NAME Package.LinksInItsDocsResolve
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/doc_links.sh" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}")
add_test(NAME Slurm.TheMergeGoesWhereTheArrayWent COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh")
set_tests_properties(Package.LinksInItsDocsResolve Slurm.TheMergeGoesWhereTheArrayWent
  PROPERTIES LABELS unit)

add_test(NAME Wheel.InstallsAndRunsCxxAndNumbaSubjects
  COMMAND "${PROJECT_SOURCE_DIR}/python/tests/installed.sh" "${PROJECT_BINARY_DIR}"
    "${ATOMCHECK_NVCC}" "${ATOMCHECK_CCBIN}")
set_tests_properties(Wheel.InstallsAndRunsCxxAndNumbaSubjects PROPERTIES LABELS unit)

function(add_project_test name label)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example_project.sh"
    "${PROJECT_BINARY_DIR}" ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()

add_project_test(ExampleProject.FromAMovedPackage unit package)
add_project_test(ExampleProject.FromGitWithAGivenProgram unit git
  "-DATOMCHECK_PROGRAM=$<TARGET_FILE:atomcheck>")
# This one sets up a second toolchain, and builds the harness again.
add_project_test(StressExampleProject.FromGitAlone stress git)
