#include "triage/shrink.h"

#include <algorithm>

#include "generate/candidates.h"
#include "support/stop.h"

namespace atomcheck::triage {
namespace {

constexpr std::uint64_t shrinking_effort = 60'000'000;

class Shrinker {
 public:
  Shrinker(engine::Runner& runner, const Policy& learned)
      : runner_(runner), learned_(learned), limit_(runner.effort() + shrinking_effort) {}

  // Replaces the evidence if `candidate` shows its kind.
  bool take(Evidence& evidence, const Case& candidate) const {
    const bool simulated = runner_.engine() == Engine::sim;
    const unsigned runs = simulated && candidate.calls.size() <= 4 ? 400 : 12;
    std::optional<Evidence> found =
        find_evidence(runner_, learned_, candidate, evidence.violation.kind, runs);
    if (!found || fault_alone(runner_, learned_, *found)) return false;
    evidence = std::move(*found);
    return true;
  }

  // Goes straight for the calls that the judge picked out, or the first few on their word.
  bool focus(Evidence& evidence) const {
    const Case& input = evidence.input;
    const std::vector<std::uint32_t>& named = evidence.violation.calls;
    if (take_part(evidence,
                  [&](std::size_t call) { return std::ranges::count(named, call) > 0; })) {
      return true;
    }
    std::vector<std::size_t> on_word;
    for (std::size_t call = 0; call < input.calls.size(); ++call) {
      const std::int64_t offset =
          offset_of(input, runner_.domain().semantics.format, input.calls[call].index);
      if (offset / 8 == evidence.violation.offset / 8) on_word.push_back(call);
    }
    for (std::size_t count = 2; count < 4 * on_word.size(); count *= 4) {
      const std::span first = std::span(on_word).first(std::min(count, on_word.size()));
      if (take_part(evidence,
                    [&](std::size_t call) { return std::ranges::binary_search(first, call); })) {
        return true;
      }
    }
    return false;
  }

  void descend(Evidence& evidence) const {
    bool shrank = true;
    while (shrank && has_effort_left()) {
      shrank = false;
      const Case current = evidence.input;
      generate::candidates(current, runner_.domain(), [&](const Case& candidate) {
        shrank = take(evidence, candidate);
        return shrank || !has_effort_left();
      });
    }
  }

 private:
  bool has_effort_left() const { return runner_.effort() < limit_; }

  bool take_part(Evidence& evidence, const std::function<bool(std::size_t)>& keep) const {
    const Case part = generate::with_only(evidence.input, runner_.domain(), keep);
    const bool too_large =
        runner_.engine() == Engine::sim && part.calls.size() > engine::most_simulated_calls;
    return !part.calls.empty() && !too_large && take(evidence, part);
  }

  engine::Runner& runner_;
  const Policy& learned_;
  std::uint64_t limit_;
};

void shrink_in_place(Evidence& evidence, engine::Runner& found_by, engine::Simulation& simulation,
                     const Policy& learned) {
  const Shrinker on_simulator(simulation, learned);
  if (!on_simulator.focus(evidence) &&
      evidence.input.calls.size() <= engine::most_simulated_calls) {
    on_simulator.take(evidence, Case(evidence.input));
  }
  if (evidence.engine == Engine::sim) {
    on_simulator.descend(evidence);
  } else if (evidence.trial.history.ending == Ending::completed) {
    // Any other ending would cost a worker or a deadline for each attempt.
    const Shrinker on_gpu(found_by, learned);
    on_gpu.focus(evidence);
    on_gpu.descend(evidence);
  }
}

}  // namespace

Evidence shrink(Evidence evidence, engine::Runner& found_by, engine::Simulation& simulation,
                const Policy& learned) {
  try {
    shrink_in_place(evidence, found_by, simulation, learned);
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): a larger case shows the fault too
  }
  return evidence;
}

}  // namespace atomcheck::triage
