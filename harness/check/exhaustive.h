// check --exhaustive: every pair of an old value and an operand, at every offset of a word.
#pragma once

#include <mutex>
#include <span>

#include "pipeline/engines.h"

namespace atomcheck::check {

// Throws UserError if the subjects cannot be exhausted here, and notes those that are too wide.
void require_exhaustible(std::span<const Subject> subjects, pipeline::Pipeline& pipeline);

// For an 8-bit subject, on either engine; does nothing for any other.
void run_all_byte_pairs(const pipeline::KernelRun& kernel, std::uint64_t seed);

// The 16-bit targets that have passed on the GPU so far. They are swept together at the end, so
// that those with the same semantics share the oracle's work.
class SweepQueue {
 public:
  explicit SweepQueue(pipeline::Pipeline& pipeline) : pipeline_(pipeline) {}

  // Returns whether the task is now the queue's to settle. For use from any thread.
  bool take(const pipeline::Task& task, pipeline::EngineResults& outcome);

  void run();

  struct Entry {
    const pipeline::Task* task;
    pipeline::EngineResults outcome;  // its last result is the GPU's
  };

 private:
  pipeline::Pipeline& pipeline_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace atomcheck::check
