// How an inlined call finds its callee and passes its arguments.
#pragma once

#include <vector>

#include "ptx/control.h"
#include "ptx/step.h"

namespace atomcheck::ptx {

// The defined functions whose address these items take: all that a call through a pointer can
// reach.
std::vector<const Function*> functions_pointed_to(const Syntax& syntax,
                                                  const std::vector<const Item*>& items);

bool fits(const Call& call, const Function& callee);

// What a call to the function behind `assert` comes to.
ir::Trap failed_assertion(Step& step, const Call& call);

// A .param of the callee becomes the caller's own variable, and a .reg is copied. Emits the copies
// of the arguments, and gives those of the results. Throws NotUnderstood.
std::vector<ir::Compute> bind_arguments(Step& step, const Call& call, Frame& callee);

}  // namespace atomcheck::ptx
