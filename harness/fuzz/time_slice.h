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
  const pipeline::Options& options;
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

  // From the corpus, for the first slice.
  std::vector<const SavedFailure*> saved_failures;
  std::vector<Input> saved_cases;

  bool is_first() const { return number == 0; }

  // A pass rests on the first slice, so that goes on when the time is up.
  bool is_over() const { return !is_first() && must_stop(); }

  // Learns the policy, and runs the saved failures and the races over special values.
  void run_fixed_cases(const pipeline::KernelRun& kernel);

  // Names the case as the origin of the builder's findings from the `first` on.
  void record_recipe(const Input& source, std::size_t first);
};

void fuzz_on_simulator(TimeSlice& slice, engine::Simulation& simulation);

// `simulated` is what the simulator found for the kernel. In the first slice, the slice's policy is
// the simulator's, to fall back on.
void fuzz_on_gpu(TimeSlice& slice, engine::Simulation& simulation, gpu::Device& device,
                 KindSet simulated);

}  // namespace atomcheck::fuzz
