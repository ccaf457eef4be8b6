// A slice: a fraction of a second's fuzzing of one kernel on one engine. It works on copies, so any
// number of slices run at once, of one kernel too.
#pragma once

#include <functional>
#include <vector>

#include "fuzz/corpus.h"
#include "fuzz/pool.h"
#include "pipeline/engines.h"

namespace atomcheck::fuzz {

struct TimeSlice {
  const engine::Options& options;
  const Shard& shard;
  const std::function<bool()>& must_stop;
  std::uint64_t seed;
  std::uint64_t number;

  // What it takes in, and gives back.
  results::ResultBuilder builder;
  Policy policy;
  Pool pool;
  bool has_stopped = false;  // a GPU has given up on some case of this kernel
  unsigned dead_workers = 0;

  // From the corpus, for the opening.
  std::vector<const SavedFailure*> saved_failures;
  std::vector<Input> saved_cases;

  bool is_opening() const { return number == 0; }

  // A pass rests on the opening, so that is never cut short.
  bool is_over() const { return !is_opening() && must_stop(); }

  // Learns the policy, and runs the saved failures and the races over special values.
  void open(const pipeline::KernelRun& kernel);

  // Names the case as the origin of the builder's findings from the `first` on.
  void credit(const Input& made, std::size_t first);
};

void fuzz_on_simulator(TimeSlice& slice, engine::Simulation& simulation);

// `simulated` is what the simulator found for the kernel. At the opening, the slice's policy is the
// simulator's, to fall back on.
void fuzz_on_gpu(TimeSlice& slice, engine::Simulation& simulation, gpu::Device& device,
                 KindSet simulated);

}  // namespace atomcheck::fuzz
