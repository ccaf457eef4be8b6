#include "check/wide_stage.h"

#include <algorithm>

#include "check/stages.h"
#include "generate/addresses.h"
#include "generate/launches.h"
#include "support/hash.h"

namespace atomcheck::check {
namespace {

// Whether the first group was made to retry for about as long as its rival ran.
bool starve_collective(engine::Runner& runner, triage::Triager& triager, std::uint32_t rounds,
                       std::uint64_t seed) {
  bool starved = false;
  runner.run(generate::starved_collectives(runner.domain(), rounds, seed), seed,
             [&](const Case& input, const engine::Trial& trial) {
               triager.examine(input, trial, true);
               starved = trial.retry_depth > rounds / 8;
               return true;
             });
  return starved;
}

}  // namespace

void run_wide_cases(engine::Runner& runner, triage::Triager& triager,
                    const results::ResultBuilder& builder, std::uint64_t seed,
                    std::uint32_t starved_rounds) {
  const generate::Domain& domain = runner.domain();
  const auto goes_on = [&] { return !builder.has_fault() && !is_stuck(runner, builder); };
  const bool simulated = runner.engine() == Engine::sim;
  const unsigned runs = simulated && domain.semantics.collective == Collective::none ? 12 : 1;

  if (goes_on()) triager.explore(generate::wide_addresses(domain, mix(seed, 0)), seed, runs);
  for (const Case& input : generate::large_launches(domain, mix(seed, 1))) {
    const std::size_t calls = input.calls.size();
    if (goes_on())
      triager.explore({&input, 1}, seed, calls <= 4 ? 4 * runs : calls < 32 ? runs : 1);
  }
  // Only the simulator can pick a victim. Code that does not retry needs no longer trial.
  for (const std::uint32_t rounds : {100U, 600U, longest_starvation}) {
    if (!simulated || !goes_on() || rounds > std::max(starved_rounds, 100U)) break;
    if (!starve_collective(runner, triager, rounds, mix(seed, rounds))) break;
  }
  if (goes_on()) {
    triager.explore_shapes(generate::unusual_launches(domain, mix(seed, 2)), seed, 2 * runs - 1);
  }
}

}  // namespace atomcheck::check
