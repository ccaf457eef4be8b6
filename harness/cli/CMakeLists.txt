atomcheck_module(USES check fuzz manifest prove replay report reproduce scan
  LINKS CLI11::CLI11 TEST_LINKS nlohmann_json::nlohmann_json)
target_compile_definitions(atomcheck_cli PRIVATE ATOMCHECK_VERSION="${PROJECT_VERSION}")
# The parser is mostly templates, and runs once.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(atomcheck main/main.cpp)
add_executable(atomcheck::atomcheck ALIAS atomcheck)
target_link_libraries(atomcheck PRIVATE atomcheck_cli)

if(ATOMCHECK_TESTS)
  target_compile_definitions(cli_tests PRIVATE ATOMCHECK_PROGRAM="$<TARGET_FILE:atomcheck>"
    ATOMCHECK_NVCC="${ATOMCHECK_NVCC}" ATOMCHECK_CCBIN="${ATOMCHECK_CCBIN}"
    FAKE_DRIVER_DIR="$<TARGET_FILE_DIR:fake_driver>")
  add_dependencies(cli_tests atomcheck fake_driver)
endif()
