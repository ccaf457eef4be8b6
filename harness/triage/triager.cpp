#include "triage/triager.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "generate/cases.h"
#include "generate/shapes.h"
#include "model/names.h"
#include "triage/explain.h"
#include "triage/shape_notes.h"
#include "triage/shrink.h"
#include "triage/shrink_schedule.h"

namespace atomcheck::triage {
namespace {

// A subject that is wrong alone has failed already; this bounds the search for races beneath that.
constexpr unsigned most_explained_races = 400;

bool has_many_cells(const Case& input) {
  return std::ranges::adjacent_find(input.calls, std::not_equal_to(), &Call::index) !=
         input.calls.end();
}

// A call that is wrong alone may depend on its neighbours' bits, which no single call recreates.
// One that changes its neighbours spoils their histories without any race.
bool could_be_no_race(KindSet found, const Case& input) {
  const bool wrong = found.contains(Kind::wrong_value) || found.contains(Kind::wrong_return);
  const bool spills = found.contains(Kind::neighbour_changed);
  return has_many_cells(input) ? wrong || spills : wrong && spills;
}

// Even with no race, a cell can be wrong because the call next door spilled into it.
bool could_be_a_spill(KindSet found, const Evidence& evidence) {
  const Kind kind = evidence.violation.kind;
  return (kind == Kind::wrong_value || kind == Kind::wrong_return) &&
         found.contains(Kind::neighbour_changed) && has_many_cells(evidence.input);
}

// A runner may show a case several times, but it counts once.
bool first_sight(std::vector<bool>& seen, std::span<const Case> cases, const Case& input) {
  const auto index = static_cast<std::size_t>(&input - cases.data());
  const bool first = !seen[index];
  seen[index] = true;
  return first;
}

}  // namespace

Triager::Triager(engine::Runner& runner, engine::Simulation& simulation,
                 results::ResultBuilder& builder, std::uint64_t seed)
    : runner_(runner),
      simulation_(simulation),
      builder_(builder),
      seed_(seed),
      semantics_(runner.domain().semantics) {}

void Triager::learn(std::span<const Case> solos) {
  std::deque<engine::Trial> trials;
  std::vector<judge::Observation> observations;
  runner_.run(solos, seed_, [&](const Case& input, engine::Trial& trial) {
    observations.push_back({&input, &trials.emplace_back(std::move(trial)).history});
    return false;
  });
  learned_ = judge::learn(semantics_, observations);
  if (is_float(semantics_.format) && is_min_or_max(semantics_.op) && !semantics_.finite_values) {
    builder_.set_nan_rule(learned_.nan);
  }

  std::vector<bool> seen(solos.size());
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Case& input = *observations[index].input;
    examine(input, trials[index], first_sight(seen, solos, input));
  }
}

void Triager::learn_off_the_record() {
  if (runner_.domain().scenario) return;
  results::ResultBuilder unreported({});
  Triager learner(runner_, simulation_, unreported, seed_);
  learner.keep_cases_as_they_are();
  learner.learn(generate::special_solos(runner_.domain(), 0));
  learned_ = learner.learned_;
}

void Triager::run(std::span<const Case> cases, std::uint64_t seed) {
  std::vector<bool> seen(cases.size());
  runner_.run(cases, seed, [&](const Case& input, const engine::Trial& trial) {
    examine(input, trial, first_sight(seen, cases, input));
    return false;
  });
}

void Triager::run(const ImplicitCase& input, std::uint64_t seed) {
  bool is_new = true;
  const Clearance clearance =
      runner_.run_implicit(input, seed, [&](const Case& whole, const engine::Trial& trial) {
        examine(whole, trial, std::exchange(is_new, false));
        return false;
      });
  if (clearance != Clearance::unknown) builder_.count_cleared(input, clearance);
}

void Triager::explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs) {
  std::vector<bool> seen(cases.size());
  runner_.explore(cases, seed, runs, [&](const Case& input, const engine::Trial& trial) {
    builder_.count_schedule();
    examine(input, trial, first_sight(seen, cases, input));
    return trial.history.ending != Ending::completed;
  });
}

void Triager::explore_shapes(std::span<const Case> cases, std::uint64_t seed, unsigned runs) {
  const std::size_t earlier_findings = builder_.findings().size();
  std::vector<bool> seen(cases.size());
  std::set<const Case*> failed;
  runner_.explore(cases, seed, runs, [&](const Case& input, const engine::Trial& trial) {
    const unsigned earlier_failures = shape_failures_;
    examine(input, trial, first_sight(seen, cases, input));
    if (shape_failures_ != earlier_failures) failed.insert(&input);
    return failed.contains(&input) || trial.history.ending != Ending::completed;
  });
  for (Finding& finding : builder_.findings().subspan(earlier_findings)) {
    if (finding.kind != Kind::block_size && finding.kind != Kind::launch_shape) continue;
    finding.message += shapes_text(runner_.domain(), finding.kind, cases, failed);
  }
}

void Triager::examine(const Case& input, const engine::Trial& trial, bool is_new_case) {
  const bool is_inconclusive = trial.history.ending == Ending::inconclusive;
  if (runs_ahead_ && is_inconclusive) throw NeedsTriage();
  builder_.count_trial(trial);
  if (is_inconclusive) return;
  judge::Judgement judgement = judge_trial(semantics_, learned_, input, trial);
  if (is_new_case || is_scenario(input)) builder_.count_case(semantics_, input, judgement);

  for (Violation& violation : judgement.violations) {
    const bool is_known = builder_.kinds_in(input.space).contains(violation.kind);
    const bool teaches = is_caveat(violation.kind) && !learned_.caveats.contains(violation.kind);
    if (runs_ahead_ && (teaches || !is_known)) throw NeedsTriage();
    if (teaches) learned_.caveats.insert(violation.kind);
    if (is_known) continue;
    investigate({runner_.engine(), input, trial, std::move(violation)});
  }
}

void Triager::enter_as_shape_caveat(Evidence evidence, Kind caveat) {
  ++shape_failures_;
  const Space space = evidence.input.space;
  if (builder_.kinds_in(space).contains(caveat)) return;
  if (shrinks_) evidence = shrink(std::move(evidence), runner_, simulation_, learned_);
  // If it shrinks to a usual launch, the shape only helped to show a fault.
  const std::optional<Kind> left = generate::shape_caveat(runner_.domain(), evidence.input);
  if (!left) return investigate(std::move(evidence));
  if (builder_.note(*left, space)) return;
  Violation& violation = evidence.violation;
  violation.message = fmt::format("{} in {}: {}", name_of(violation.kind),
                                  launch_text(evidence.input), violation.message);
  violation.kind = *left;
  builder_.add(explain(evidence, simulation_, builder_.device(), seed_));
}

void Triager::enter_for_scenario(Evidence evidence) {
  if (builder_.note(evidence.violation.kind, evidence.input.space)) return;
  builder_.add(explain(shrink_schedule(std::move(evidence), simulation_), simulation_,
                       builder_.device(), seed_));
}

void Triager::investigate(Evidence evidence) {
  if (is_scenario(evidence.input)) return enter_for_scenario(std::move(evidence));
  const Kind kind = evidence.violation.kind;
  const std::optional<Kind> caveat = generate::shape_caveat(runner_.domain(), evidence.input);
  if (caveat && !is_caveat(kind)) return enter_as_shape_caveat(std::move(evidence), *caveat);
  const bool is_race = kind == Kind::lost_update || kind == Kind::not_linearizable;
  if (is_race && explained_races_ == most_explained_races) return;
  if (is_race && could_be_no_race(builder_.kinds_in(evidence.input.space), evidence.input)) return;
  if (could_be_a_spill(builder_.kinds_in(evidence.input.space), evidence)) return;
  std::optional<Evidence> alone = fault_alone(runner_, learned_, evidence);
  // A wrong call late in a long history was not tried. Shrinking stalls just before it would be.
  if (is_race && !alone && shrinks_ && evidence.input.calls.size() > usual_tries_alone / 2) {
    evidence = shrink(std::move(evidence), runner_, simulation_, learned_);
    alone = fault_alone(runner_, learned_, evidence, 8 * usual_tries_alone);
  }
  if (alone) {
    ++explained_races_;
    evidence = std::move(*alone);
  }
  if (builder_.note(evidence.violation.kind, evidence.input.space)) return;
  if (shrinks_) evidence = shrink(std::move(evidence), runner_, simulation_, learned_);
  builder_.add(explain(evidence, simulation_, builder_.device(), seed_));
}

}  // namespace atomcheck::triage
