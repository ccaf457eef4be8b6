# Bottom first: a module may use only those before it in this list.
foreach(module support model oracle ir ptx codec manifest launch probe compile judge generate sim
               gpu symbolic engine results triage pipeline check prove replay fuzz report reproduce scan cli)
  add_subdirectory(${module})
endforeach()
