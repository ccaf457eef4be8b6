atomcheck_module(USES compile generate gpu launch ptx sim)
add_dependencies(atomcheck_engine atomcheck-gpu-worker)
