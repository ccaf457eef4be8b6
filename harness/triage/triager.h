// Runs cases on one runner, judges them, and enters what they show in a builder: each kind of
// violation once, shrunk and explained.
#pragma once

#include <span>

#include "engine/simulation.h"
#include "results/result_builder.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

class Triager {
 public:
  // `simulation` is of the same kernel, and may be the runner itself.
  Triager(engine::Runner& runner, engine::Simulation& simulation, results::ResultBuilder& builder,
          std::uint64_t seed);

  // Runs single calls, and learns from them which caveats and which NaN rule the subject has.
  void learn(std::span<const Case> solos);

  const Policy& learned() const { return learned_; }

  // Learns from the special values, and enters nothing in the builder.
  void learn_off_the_record();

  // Takes over what another triager learned.
  void adopt(const Policy& learned) { learned_ = learned; }

  void run(std::span<const Case> cases, std::uint64_t seed);
  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs);

  // Explores cases in unusual launches. A caveat that they show names all the shapes that fail.
  void explore_shapes(std::span<const Case> cases, std::uint64_t seed, unsigned runs);

  // Judges a trial that was run elsewhere.
  void examine(const Case& input, const engine::Trial& trial, bool is_new_case);

  // For a replay, and for a run whose findings nobody will read.
  void keep_cases_as_they_are() { shrinks_ = false; }

 private:
  void investigate(Evidence evidence);
  bool enter_as_stale_read(Evidence& evidence);
  void enter_as_shape_caveat(Evidence evidence, Kind caveat);

  engine::Runner& runner_;
  engine::Simulation& simulation_;
  results::ResultBuilder& builder_;
  std::uint64_t seed_;
  const Semantics& semantics_;
  Policy learned_;
  bool shrinks_ = true;
  unsigned explained_races_ = 0;
  unsigned shape_failures_ = 0;
};

}  // namespace atomcheck::triage
