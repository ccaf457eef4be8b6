# Read by ctest, after the settings that atomcheck_add_tests wrote. Adds the tests themselves.

# ctest sets properties by name, so two calls on one manifest must not share any.
function(_atomcheck_take_name result wanted)
  set(name "${wanted}")
  set(number 1)
  get_property(taken GLOBAL PROPERTY "atomcheck_test ${name}")
  while(taken)
    math(EXPR number "${number} + 1")
    set(name "${wanted} #${number}")
    get_property(taken GLOBAL PROPERTY "atomcheck_test ${name}")
  endwhile()
  set_property(GLOBAL PROPERTY "atomcheck_test ${name}" TRUE)
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

function(_atomcheck_set_up_test name)
  set_tests_properties("${name}" PROPERTIES LABELS "${atomcheck_arg_LABELS}"
    TIMEOUT "${atomcheck_arg_TIMEOUT}" RESOURCE_LOCK "${atomcheck_lock}"
    WORKING_DIRECTORY "${atomcheck_CMAKE_CURRENT_BINARY_DIR}")
endfunction()

function(_atomcheck_list_tests)
  set(listing list ${atomcheck_subjects} ${atomcheck_selection} --targets)
  execute_process(
    COMMAND "${atomcheck_program}" ${listing} "--json=${atomcheck_stem}.json" -- ${atomcheck_arg_NVCC_FLAGS}
    RESULT_VARIABLE failure OUTPUT_QUIET)
  # With no tests ctest would pass, so one is added that fails, and says why.
  if(NOT failure EQUAL 0)
    list(GET atomcheck_subjects 0 manifest)
    get_filename_component(manifest "${manifest}" NAME)
    _atomcheck_take_name(test "${atomcheck_arg_PREFIX}${manifest} can be read")
    add_test("${test}" "${atomcheck_program}" ${listing} -- ${atomcheck_arg_NVCC_FLAGS})
    _atomcheck_set_up_test("${test}")
    set_tests_properties("${test}" PROPERTIES FAIL_REGULAR_EXPRESSION ".")
    return()
  endif()

  file(READ "${atomcheck_stem}.json" json)
  string(JSON count LENGTH "${json}" subjects)
  math(EXPR last_subject "${count} - 1")
  foreach(position RANGE ${last_subject})
    string(JSON subject GET "${json}" subjects ${position})
    string(JSON name GET "${subject}" name)
    string(JSON archs GET "${subject}" archs)
    string(REGEX MATCHALL "sm_[0-9a-z]+" archs "${archs}")
    foreach(arch ${archs})
      _atomcheck_take_name(test "${atomcheck_arg_PREFIX}${name}/${arch}")
      add_test("${test}" "${atomcheck_program}" check "--subject=${name}" "--arch=${arch}"
        ${atomcheck_subjects} ${atomcheck_arg_ARGS} -- ${atomcheck_arg_NVCC_FLAGS})
      _atomcheck_set_up_test("${test}")
    endforeach()
  endforeach()
endfunction()

_atomcheck_list_tests()
