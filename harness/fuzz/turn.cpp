#include "fuzz/turn.h"

#include "campaign/replay.h"
#include "campaign/stages.h"
#include "generate/cases.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

void Turn::open(const campaign::Bench& bench) {
  const generate::Domain& domain = bench.runner.domain();
  const std::uint64_t layouts = mix(seed, shard.index);
  ledger.expect_classes(domain);
  bench.examiner.learn(generate::special_solos(domain, layouts));
  for (const SavedFailure* saved : saved_failures) campaign::rerun(bench, saved->example, options);
  if (campaign::is_stuck(bench.runner, ledger)) return;
  bench.examiner.explore(generate::special_races(domain, layouts), layouts,
                         campaign::usual_schedules(domain.semantics));
  campaign::try_unusual_blocks(bench.runner, bench.examiner, ledger, layouts);
}

void Turn::credit(const Made& made, std::size_t first) {
  if (!made.recipe) return;
  for (Finding& finding : ledger.findings().subspan(first)) {
    finding.example.value().recipe = generate::text_of(*made.recipe);
  }
}

}  // namespace atomcheck::fuzz
