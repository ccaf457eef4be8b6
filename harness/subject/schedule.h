// Sorts requests into batches, and spreads the batches over threads.
#pragma once

#include <span>
#include <vector>

#include "subject/batch.h"

namespace atomcheck::subject {

// One result for each request.
std::vector<Compiled> compile_all(const Toolchain& tools, const Settings& settings,
                                  std::span<const Request> requests, Purpose purpose);

}  // namespace atomcheck::subject
