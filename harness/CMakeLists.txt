# Bottom first: a module may use only those above it in this list.
foreach(module support model oracle ir ptx codec launch subject judge generate sim gpu prove
               campaign fuzz report cli)
  add_subdirectory(${module})
endforeach()
