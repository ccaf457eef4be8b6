// Runs cases on one runner, judges them, and enters what they show in a builder: each kind of
// violation once, shrunk and explained.
#pragma once

#include <span>

#include "engine/simulation.h"
#include "results/result_builder.h"
#include "support/parallel.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// Runs have spent their whole budget, and the next ones would too.
inline bool is_stuck(const engine::Runner& runner, const results::ResultBuilder& builder) {
  return builder.is_inconclusive() && !runner.can_go_larger();
}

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
  void run(const ImplicitCase& input, std::uint64_t seed);
  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs);

  // Explores cases in unusual launches. A caveat that they show names all the shapes that fail.
  void explore_shapes(std::span<const Case> cases, std::uint64_t seed, unsigned runs);
  // Has the effect of work(0, *this) to work(count - 1, *this), and gives the same report with any
  // number of workers. `work` may be called from several threads, and twice for a part.
  void run_parts(std::size_t count, const std::function<void(std::size_t, Triager&)>& work,
                 const std::function<void(std::size_t)>& on_part_done = {});

  // Lets run_parts use these threads.
  void use(Workers& workers) { workers_ = &workers; }

  // Judges a trial that was run elsewhere.
  void examine(const Case& input, const engine::Trial& trial, bool is_new_case);

  // For a replay, and for a run whose findings nobody will read.
  void keep_cases_as_they_are() { shrinks_ = false; }

 private:
  // Ends a part that runs ahead, when it meets something that is not in the builder yet.
  struct NeedsTriage {};

  std::optional<results::ResultBuilder> run_ahead(const std::function<void(Triager&)>& work) const;
  void investigate(Evidence evidence);
  void enter_as_shape_caveat(Evidence evidence, Kind caveat);
  void enter_for_scenario(Evidence evidence);

  engine::Runner& runner_;
  engine::Simulation& simulation_;
  results::ResultBuilder& builder_;
  std::uint64_t seed_;
  const Semantics& semantics_;
  Policy learned_;
  Workers* workers_ = nullptr;
  bool runs_ahead_ = false;
  bool shrinks_ = true;
  unsigned explained_races_ = 0;
  unsigned shape_failures_ = 0;
};

}  // namespace atomcheck::triage
