# Bottom first: a module may use only those above it in this list.
foreach(module support model oracle ir ptx codec launch subject judge generate sim gpu prove
               campaign report cli)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${module}/CMakeLists.txt")
    add_subdirectory(${module})
  endif()
endforeach()
