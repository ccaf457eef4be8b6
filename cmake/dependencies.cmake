# Finds the harness's libraries and the CUDA compiler, in a conda environment or on the system.

find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)

# Distributions ship these without CMake package files.
function(atomcheck_import target header library)
  find_path(${library}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION "${${library}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${library}_INCLUDE_DIR}")
endfunction()

atomcheck_import(rapidcheck::rapidcheck rapidcheck.h rapidcheck)
atomcheck_import(z3::z3 z3++.h z3)

if(ATOMCHECK_TESTS)
  find_package(GTest CONFIG REQUIRED)
  atomcheck_import(mpfr::mpfr mpfr.h mpfr)
  include(GoogleTest)
endif()

find_program(ATOMCHECK_NVCC nvcc PATHS /usr/local/cuda/bin REQUIRED
  DOC "The CUDA compiler that atomcheck uses unless --nvcc names another")
set(ATOMCHECK_CCBIN "${CMAKE_CXX_COMPILER}" CACHE FILEPATH
  "The host compiler that goes with ATOMCHECK_NVCC")
set(ATOMCHECK_PACKAGES "${PROJECT_SOURCE_DIR}/.packages" CACHE PATH
  "The prefix that holds other projects' headers, for the tests")

cmake_path(GET ATOMCHECK_NVCC PARENT_PATH nvcc_directory)
find_path(ATOMCHECK_CUDA_INCLUDE_DIR cudaTypedefs.h REQUIRED
  HINTS "${nvcc_directory}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include"
        "${nvcc_directory}/../include")
