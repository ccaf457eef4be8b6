// Nothing keeps a load before a later write of its thread, unless the write releases or depends on
// it. So the load may see what another thread stores in answer to that write. The machine shows
// this by making the load again after the write.
#pragma once

#include <map>
#include <vector>

#include "ir/program.h"

namespace atomcheck::sim {

struct LateLoad {
  ir::Label load = 0;
  std::vector<ir::Label> dependents;  // the arithmetic on its value, which is done again too
  std::vector<ir::Label> passed;      // accesses, which must turn out to be to other bytes
};

// By the strong write that they can follow. Only straight code is looked at.
std::map<ir::Label, std::vector<LateLoad>> late_loads_of(const ir::Program& program);

}  // namespace atomcheck::sim
