# A wheel holds what `cmake --install` gives. The project is built by ./run, which finds or fetches
# the compilers and libraries, and does nothing if the checkout is built already.

set(ATOMCHECK_BUILD_DIR "" CACHE PATH "A finished build to pack, in place of that of ./run")
if(NOT ATOMCHECK_BUILD_DIR)
  set(ATOMCHECK_BUILD_DIR "${PROJECT_SOURCE_DIR}/build")
  add_custom_target(programs ALL COMMAND "${PROJECT_SOURCE_DIR}/run" build USES_TERMINAL VERBATIM)
endif()

install(CODE "set(built [=[${ATOMCHECK_BUILD_DIR}]=])")
install(CODE [[
  execute_process(COMMAND "${CMAKE_COMMAND}" --install "${built}" --strip
    --prefix "${CMAKE_INSTALL_PREFIX}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

  # A wheel has no links, so each library moves to the name that it is loaded by.
  file(GLOB libraries "${CMAKE_INSTALL_PREFIX}/lib/atomcheck/*")
  foreach(library IN LISTS libraries)
    if(IS_SYMLINK "${library}")
      file(REAL_PATH "${library}" file)
      file(RENAME "${file}" "${library}")
    endif()
  endforeach()
]])
