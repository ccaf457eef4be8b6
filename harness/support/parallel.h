// Spreads independent tasks over threads.
#pragma once

#include <cstddef>
#include <functional>

namespace atomcheck {

// The cores that this process may use.
unsigned available_cores();

// Calls task(0) to task(count - 1) on up to `jobs` threads, starting them in order. After a task
// throws, no more start, and the exception is thrown here.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& task);

}  // namespace atomcheck
