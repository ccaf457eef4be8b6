#include "support/parallel.h"

#include <sched.h>

#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace atomcheck {

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

bool Workers::take_spare() {
  int spare = spare_;
  while (spare > 0 && !spare_.compare_exchange_weak(spare, spare - 1)) {
  }
  return spare > 0;
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto run = [&](std::size_t index) {
    try {
      task(index);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  const auto help = [&] {
    for (std::size_t index = next++; index < count; index = next++) run(index);
    ++spare_;
  };

  std::vector<std::jthread> others;
  for (std::size_t index = next++; index < count; index = next++) {
    while (next < count && others.size() + 1 < count && take_spare()) {
      try {
        others.emplace_back(help);
      } catch (const std::system_error&) {
        // The system has no room for another thread, so the work goes on with one fewer.
        break;
      }
    }
    run(index);
  }
  if (!others.empty()) {
    // While this thread waits, its place is free for the others' own tasks.
    ++spare_;
    others.clear();
    --spare_;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace atomcheck
