atomcheck_module(USES codec generate gpu judge launch oracle prove ptx sim subject
  LINKS Boost::headers)
add_dependencies(atomcheck_campaign atomcheck-gpu-worker)
