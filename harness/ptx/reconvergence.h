// Finds where the lanes that part at a branch meet again.
#pragma once

#include "ir/program.h"

namespace atomcheck::ptx {

// Fills in Branch::reconverge. The program's last instruction is the Exit that the kernel returns
// to.
void find_reconvergence(ir::Program& program);

}  // namespace atomcheck::ptx
