atomcheck_module(USES generate gpu launch probe ptx sim)
add_dependencies(atomcheck_engine atomcheck-gpu-worker)
