// Spreads independent tasks over threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace atomcheck {

// The cores that this process may use.
unsigned available_cores();

// A limit on the threads that work at once. Tasks may start tasks of their own, which then get the
// threads that are free, or that become free.
class Workers {
 public:
  explicit Workers(unsigned jobs) : spare_(static_cast<int>(jobs) - 1) {}

  // Calls task(0) to task(count - 1), starting them in order. After a task throws, no more start,
  // and the exception is thrown here.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  bool take_spare();

  std::atomic<int> spare_;
};

inline void parallel_for(std::size_t count, unsigned jobs,
                         const std::function<void(std::size_t)>& task) {
  Workers(jobs).for_each(count, task);
}

}  // namespace atomcheck
