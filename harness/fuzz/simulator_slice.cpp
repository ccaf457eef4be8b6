#include "fuzz/case_sampler.h"
#include "fuzz/time_slice.h"

namespace atomcheck::fuzz {
namespace {

// About as many cases as a check runs. A draw that is another shard's counts too, so that a slice
// always ends.
constexpr std::uint64_t effort_per_slice = 5'000'000;
constexpr std::uint64_t effort_per_draw = 100;
constexpr unsigned draws_between_stops = 32;

void run_input(TimeSlice& slice, engine::Simulation& simulation, triage::Triager& triager,
               const Input& made) {
  simulation.run({&made.input, 1}, made.seed(), [&](const Case&, const engine::Trial& trial) {
    const std::size_t findings = slice.builder.findings().size();
    slice.pool.offer(made, trial);
    triager.examine(made.input, trial, true);
    slice.record_recipe(made, findings);
    return true;
  });
}

}  // namespace

void fuzz_on_simulator(TimeSlice& slice, engine::Simulation& simulation) {
  simulation.record_outcomes();
  triage::Triager triager(simulation, simulation, slice.builder, slice.options.seed);
  triager.adopt(slice.policy);
  if (slice.is_first())
    slice.run_fixed_cases({simulation, simulation, triager, slice.builder, true});
  for (const Input& made : slice.saved_cases) run_input(slice, simulation, triager, made);

  CaseSampler sampler(simulation.domain(), slice.shard, slice.seed, Engine::sim, slice.pool);
  const std::uint64_t limit = simulation.effort() + effort_per_slice;
  for (std::uint64_t draws = 0; simulation.effort() + draws * effort_per_draw < limit; ++draws) {
    if (draws % draws_between_stops == 0 && slice.is_over()) break;
    if (const std::optional<Input> made = sampler.sample())
      run_input(slice, simulation, triager, *made);
  }
  slice.policy = triager.learned();
}

}  // namespace atomcheck::fuzz
