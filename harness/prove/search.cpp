#include "prove/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "check/stages.h"
#include "generate/cases.h"
#include "prove/witness.h"

namespace atomcheck::prove {
namespace {

constexpr unsigned schedules_per_witness = 2'000;
constexpr unsigned schedules_per_race = 2'000;
constexpr std::uint64_t effort_per_exploration = 60'000'000;
constexpr std::uint64_t quick_instructions = 2'000'000;
constexpr check::Budget quick_budget{.cases = 200, .schedules = 8};
constexpr check::Budget quick_collective_budget{.cases = 20, .schedules = 1};
constexpr check::Budget campaign_budget{.cases = 4'000, .schedules = 40};
constexpr check::Budget collective_budget{.cases = 400, .schedules = 2};

std::vector<symbolic::Witness> witnesses_in(const symbolic::Proof& proof) {
  std::vector<symbolic::Witness> witnesses;
  for (const symbolic::Conclusion& conclusion : proof.conclusions) {
    if (conclusion.witness) witnesses.push_back(*conclusion.witness);
  }
  for (const symbolic::Caveat& caveat : proof.caveats) {
    if (caveat.witness) witnesses.push_back(*caveat.witness);
  }
  return witnesses;
}

// The races with fewest calls go first, so that the budget completes as many as it can.
void explore_races(engine::Simulation& simulation, triage::Triager& triager,
                   results::ResultBuilder& builder, std::uint64_t seed, Explored& explored) {
  std::vector<Case> races = generate::special_races(simulation.domain(), seed);
  std::ranges::stable_sort(races, {}, [](const Case& race) { return race.calls.size(); });
  explored.races += races.size();
  const std::uint64_t limit = simulation.effort() + effort_per_exploration;
  for (const Case& race : races) {
    if (simulation.effort() > limit || builder.has_fault()) return;
    bool is_new_case = true;
    const auto examine = [&](const Case& input, const engine::Trial& trial) {
      ++explored.schedules;
      builder.count_schedule();
      triager.examine(input, trial, std::exchange(is_new_case, false));
      return trial.history.ending != Ending::completed;
    };
    if (!simulation.walk_distinct_schedules(race, schedules_per_race, examine)) continue;
    ++explored.complete;
    explored.most_calls = std::max<std::uint64_t>(explored.most_calls, race.calls.size());
  }
}

}  // namespace

std::string Explored::describe() const {
  if (complete == 0) {
    return fmt::format(
        "no fault in {} schedules, but none of the {} tiny races could be run under "
        "every schedule",
        schedules, races);
  }
  return fmt::format(
      "no fault under any schedule of {} of {} races of up to {} calls ({} "
      "schedules after partial-order reduction, at most {} a race)",
      complete, races, most_calls, schedules, schedules_per_race);
}

void refute_quickly(engine::Simulation& simulation, std::uint64_t seed,
                    results::ResultBuilder& builder) {
  triage::Triager triager(simulation, simulation, builder, seed);
  const bool collective = simulation.domain().semantics.collective != Collective::none;
  simulation.limit_instructions(quick_instructions);
  check::run_stages(simulation, triager, builder,
                    collective ? quick_collective_budget : quick_budget, seed,
                    [](std::uint64_t) {});
  simulation.limit_instructions(std::nullopt);
  // A proof does not need the simulator to have got to the end.
  builder.drop_doubt();
}

void search_for_faults(engine::Simulation& simulation, const symbolic::Proof& proof,
                       std::uint64_t seed, results::ResultBuilder& builder, Explored& explored) {
  const generate::Domain& domain = simulation.domain();
  WitnessCases cases = cases_from(witnesses_in(proof), domain);
  std::ranges::move(generate::special_solos(domain, seed), std::back_inserter(cases.solos));

  triage::Triager triager(simulation, simulation, builder, seed);
  triager.learn(cases.solos);
  triager.explore(cases.races, seed, schedules_per_witness);
  if (!proof.is_complete()) explore_races(simulation, triager, builder, seed, explored);

  const auto is_shown = [&](const symbolic::Caveat& caveat) {
    return builder.kinds_in(domain.space).contains(caveat.kind);
  };
  if (proof.is_complete() && std::ranges::all_of(proof.caveats, is_shown)) return;
  simulation.favour_values(cases.values);
  const bool collective = domain.semantics.collective != Collective::none;
  check::run_stages(simulation, triager, builder, collective ? collective_budget : campaign_budget,
                    seed, [](std::uint64_t) {});
}

}  // namespace atomcheck::prove
