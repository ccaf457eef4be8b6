# atomcheck_add_tests(MANIFEST file... [LABELS label...] [TIMEOUT seconds] [PREFIX text]
#                     [ARCH target...] [ONLY pattern...] [ENGINE engine] [TORCH]
#                     [NVCC path] [CCBIN path] [NVCC_FLAGS flag...] [LIBRARIES target...]
#                     [ARGS argument...])
# Adds a ctest test for each subject and target. They are listed whenever ctest runs, so an edit to
# a manifest needs no new configuration.

# ATOMCHECK_PROGRAM, or else the package's or this build's, or else the checkout's launcher.
function(_atomcheck_find_program result)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH checkout)
  if(ATOMCHECK_PROGRAM)
    set(${result} "${ATOMCHECK_PROGRAM}" PARENT_SCOPE)
  elseif(TARGET atomcheck::atomcheck)
    set(${result} "$<TARGET_FILE:atomcheck::atomcheck>" PARENT_SCOPE)
  elseif(EXISTS "${checkout}/run")
    # The launcher builds with a toolchain of its own, so the project needs none of its libraries.
    if(NOT TARGET atomcheck_program)
      add_custom_target(atomcheck_program ALL COMMAND "${checkout}/run" --version
        USES_TERMINAL VERBATIM)
    endif()
    set(${result} "${checkout}/run" PARENT_SCOPE)
  else()
    message(FATAL_ERROR "This atomcheck package holds only the atomics library. "
      "Install one with the harness, or set ATOMCHECK_PROGRAM to an atomcheck program.")
  endif()
endfunction()

function(atomcheck_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "TORCH" "TIMEOUT;PREFIX;ENGINE;NVCC;CCBIN"
    "MANIFEST;LABELS;ARCH;ONLY;NVCC_FLAGS;LIBRARIES;ARGS")
  if(NOT arg_MANIFEST OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "atomcheck_add_tests takes MANIFEST file... and other keywords, not: ${ARGV}")
  endif()
  _atomcheck_find_program(program)

  set(subjects "")
  foreach(manifest IN LISTS arg_MANIFEST)
    cmake_path(ABSOLUTE_PATH manifest NORMALIZE)
    if(NOT EXISTS "${manifest}")
      message(FATAL_ERROR "atomcheck_add_tests: there is no manifest ${manifest}")
    endif()
    list(APPEND subjects "${manifest}")
  endforeach()
  foreach(key NVCC CCBIN)
    string(TOLOWER "--${key}" option)
    if(arg_${key})
      list(APPEND subjects "${option}=${arg_${key}}")
    endif()
  endforeach()
  if(arg_TORCH)
    list(APPEND subjects --torch)
  endif()
  list(TRANSFORM arg_ARCH PREPEND "--arch=")
  list(TRANSFORM arg_ONLY PREPEND "--only=")
  set(selection ${arg_ARCH} ${arg_ONLY})

  foreach(library IN LISTS arg_LIBRARIES)
    set(folders "$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>")
    list(APPEND arg_NVCC_FLAGS "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
      "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>")
  endforeach()

  set(lock gpu)
  if(arg_ENGINE)
    list(APPEND arg_ARGS "--engine=${arg_ENGINE}")
    if(arg_ENGINE STREQUAL "sim")
      set(lock "")
    endif()
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 900)
  endif()

  string(SHA1 call "${ARGV}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/atomcheck-${call}")
  set(script "")
  foreach(name program subjects selection lock stem arg_ARGS arg_NVCC_FLAGS arg_LABELS arg_TIMEOUT
               arg_PREFIX CMAKE_CURRENT_BINARY_DIR)
    string(APPEND script "set(atomcheck_${name} [==[${${name}}]==])\n")
  endforeach()
  string(APPEND script "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/atomcheck_list_tests.cmake]==])\n")
  file(GENERATE OUTPUT "${stem}.cmake" CONTENT "${script}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()
