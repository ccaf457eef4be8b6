// Sorts requests into batches, and spreads the batches over threads.
#pragma once

#include <span>
#include <vector>

#include "compile/batch.h"

namespace atomcheck::compile {

// One result for each request.
std::vector<Compiled> compile_all(const Toolchain& tools, const Settings& settings,
                                  std::span<const probe::Request> requests, probe::Purpose purpose);

}  // namespace atomcheck::compile
