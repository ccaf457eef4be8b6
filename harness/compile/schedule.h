// Sorts requests into batches, and spreads the batches over threads.
#pragma once

#include <functional>
#include <span>

#include "compile/batch.h"
#include "support/parallel.h"

namespace atomcheck::compile {

// Calls `on_compiled` once for each request. A subject's targets are handed on together, and about
// in the order of the requests.
void compile_all(const Toolchain& tools, unsigned jobs, Workers& workers,
                 std::span<const probe::Request> requests, probe::Purpose purpose,
                 const std::function<void(std::size_t request, Compiled)>& on_compiled);

}  // namespace atomcheck::compile
