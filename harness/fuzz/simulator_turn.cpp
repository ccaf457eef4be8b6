#include "fuzz/dealer.h"
#include "fuzz/turn.h"

namespace atomcheck::fuzz {
namespace {

// About as many cases as a check runs. A draw that is another shard's counts too, so that a turn
// always ends.
constexpr std::uint64_t effort_per_turn = 5'000'000;
constexpr std::uint64_t effort_per_draw = 100;
constexpr unsigned draws_between_stops = 32;

void run_made(Turn& turn, campaign::Simulation& simulation, campaign::Examiner& examiner,
              const Made& made) {
  simulation.run({&made.input, 1}, made.seed(), [&](const Case&, const campaign::Trial& trial) {
    const std::size_t findings = turn.ledger.findings().size();
    turn.pool.offer(made, trial);
    examiner.examine(made.input, trial, true);
    turn.credit(made, findings);
    return true;
  });
}

}  // namespace

void take_on_simulator(Turn& turn, campaign::Simulation& simulation) {
  simulation.record_outcomes();
  campaign::Examiner examiner(simulation, simulation, turn.ledger, turn.options.seed);
  examiner.adopt(turn.policy);
  if (turn.is_opening()) turn.open({simulation, simulation, examiner, turn.ledger, true});
  for (const Made& made : turn.saved_cases) run_made(turn, simulation, examiner, made);

  Dealer dealer(simulation.domain(), turn.shard, turn.seed, Engine::sim, turn.pool);
  const std::uint64_t limit = simulation.effort() + effort_per_turn;
  for (std::uint64_t draws = 0; simulation.effort() + draws * effort_per_draw < limit; ++draws) {
    if (draws % draws_between_stops == 0 && turn.is_over()) break;
    if (const std::optional<Made> made = dealer.deal()) run_made(turn, simulation, examiner, *made);
  }
  turn.policy = examiner.learned();
}

}  // namespace atomcheck::fuzz
