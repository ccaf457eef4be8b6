#include "campaign/prove_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "campaign/prove_witness.h"
#include "campaign/stages.h"
#include "generate/cases.h"

namespace atomcheck::campaign {
namespace {

constexpr unsigned schedules_per_witness = 2'000;
constexpr unsigned schedules_per_race = 2'000;
constexpr std::uint64_t effort_per_exploration = 60'000'000;
constexpr Budget campaign_budget{.cases = 4'000, .schedules = 40};
constexpr Budget collective_budget{.cases = 400, .schedules = 2};

std::vector<prove::Witness> witnesses_in(const prove::Proof& proof) {
  std::vector<prove::Witness> witnesses;
  for (const prove::Conclusion& conclusion : proof.conclusions) {
    if (conclusion.witness) witnesses.push_back(*conclusion.witness);
  }
  for (const prove::Caveat& caveat : proof.caveats) {
    if (caveat.witness) witnesses.push_back(*caveat.witness);
  }
  return witnesses;
}

// The races with fewest calls go first, so that the budget completes as many as it can.
void explore_races(Simulation& simulation, Examiner& examiner, Ledger& ledger, std::uint64_t seed,
                   Explored& explored) {
  std::vector<Case> races = generate::special_races(simulation.domain(), seed);
  std::ranges::stable_sort(races, {}, [](const Case& race) { return race.calls.size(); });
  explored.races += races.size();
  const std::uint64_t limit = simulation.effort() + effort_per_exploration;
  for (const Case& race : races) {
    if (simulation.effort() > limit || ledger.has_fault()) return;
    bool is_new_case = true;
    const auto examine = [&](const Case& input, const Trial& trial) {
      ++explored.schedules;
      ledger.count_schedule();
      examiner.examine(input, trial, std::exchange(is_new_case, false));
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

void search_for_faults(Simulation& simulation, const prove::Proof& proof, std::uint64_t seed,
                       Ledger& ledger, Explored& explored) {
  const generate::Domain& domain = simulation.domain();
  WitnessCases cases = cases_from(witnesses_in(proof), domain);
  std::ranges::move(generate::special_solos(domain, seed), std::back_inserter(cases.solos));

  Examiner examiner(simulation, simulation, ledger, seed);
  examiner.learn(cases.solos);
  examiner.explore(cases.races, seed, schedules_per_witness);
  if (!proof.is_complete()) explore_races(simulation, examiner, ledger, seed, explored);

  const auto is_shown = [&](const prove::Caveat& caveat) {
    return ledger.kinds_in(domain.space).contains(caveat.kind);
  };
  if (proof.is_complete() && std::ranges::all_of(proof.caveats, is_shown)) return;
  simulation.favour_values(cases.values);
  const bool collective = domain.semantics.collective != Collective::none;
  run_stages(simulation, examiner, ledger, collective ? collective_budget : campaign_budget, seed,
             [](std::uint64_t) {});
}

}  // namespace atomcheck::campaign
