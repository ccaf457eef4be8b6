// Runs cases on one runner, judges them, and enters what they show in a ledger: each kind of
// violation once, shrunk and explained.
#pragma once

#include <span>

#include "campaign/evidence.h"
#include "campaign/ledger.h"
#include "campaign/simulation.h"

namespace atomcheck::campaign {

class Examiner {
 public:
  // `simulation` is of the same kernel, and may be the runner itself.
  Examiner(Runner& runner, Simulation& simulation, Ledger& ledger, std::uint64_t seed);

  // Runs single calls, and learns from them which caveats and which NaN rule the subject has.
  void learn(std::span<const Case> solos);

  const Policy& learned() const { return learned_; }

  // Learns from the special values, and enters nothing in the ledger.
  void learn_off_the_record();

  // Takes over what another examiner learned.
  void adopt(const Policy& learned) { learned_ = learned; }

  void run(std::span<const Case> cases, std::uint64_t seed);
  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs);

  // Judges a trial that was run elsewhere.
  void examine(const Case& input, const Trial& trial, bool is_new_case);

  // For a replay, and for a run whose findings nobody will read.
  void keep_cases_as_they_are() { shrinks_ = false; }

 private:
  void investigate(Evidence evidence);
  bool enter_as_stale_read(Evidence& evidence);
  void enter_as_block_size(Evidence evidence);

  Runner& runner_;
  Simulation& simulation_;
  Ledger& ledger_;
  std::uint64_t seed_;
  const Semantics& semantics_;
  Policy learned_;
  bool shrinks_ = true;
  unsigned explained_races_ = 0;
};

}  // namespace atomcheck::campaign
