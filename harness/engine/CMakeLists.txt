atomcheck_module(USES generate gpu judge launch probe ptx sim)
add_dependencies(atomcheck_engine atomcheck-gpu-worker)
