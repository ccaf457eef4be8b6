// A turn: a fraction of a second's fuzzing of one kernel on one engine. It works on copies, so any
// number of turns run at once, of one kernel too.
#pragma once

#include <functional>
#include <vector>

#include "campaign/engines.h"
#include "fuzz/corpus.h"
#include "fuzz/pool.h"

namespace atomcheck::fuzz {

struct Turn {
  const campaign::Options& options;
  const Shard& shard;
  const std::function<bool()>& must_stop;
  std::uint64_t seed;
  std::uint64_t number;

  // What it takes in, and gives back.
  campaign::Ledger ledger;
  Policy policy;
  Pool pool;
  bool has_stopped = false;  // a GPU has given up on some case of this kernel
  unsigned dead_workers = 0;

  // From the corpus, for the opening.
  std::vector<const SavedFailure*> saved_failures;
  std::vector<Made> saved_cases;

  bool is_opening() const { return number == 0; }

  // A pass rests on the opening, so that is never cut short.
  bool is_over() const { return !is_opening() && must_stop(); }

  // Learns the policy, and runs the saved failures and the races over special values.
  void open(const campaign::Bench& bench);

  // Names the case as the origin of the ledger's findings from the `first` on.
  void credit(const Made& made, std::size_t first);
};

void take_on_simulator(Turn& turn, campaign::Simulation& simulation);

// `simulated` is what the simulator found for the kernel. At the opening, the turn's policy is the
// simulator's, to fall back on.
void take_on_gpu(Turn& turn, campaign::Simulation& simulation, gpu::Device& device,
                 KindSet simulated);

}  // namespace atomcheck::fuzz
