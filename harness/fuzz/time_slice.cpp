#include "fuzz/time_slice.h"

#include "check/stages.h"
#include "check/wide_stage.h"
#include "generate/cases.h"
#include "replay/replay.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

void TimeSlice::run_fixed_cases(const pipeline::KernelRun& kernel) {
  const generate::Domain& domain = kernel.runner.domain();
  const std::uint64_t layouts = mix(seed, shard.index);
  builder.expect_classes(domain);
  kernel.triager.learn(generate::special_solos(domain, layouts));
  for (const SavedFailure* saved : saved_failures) replay::rerun(kernel, saved->example, options);
  if (check::is_stuck(kernel.runner, builder)) return;
  kernel.triager.explore(generate::special_races(domain, layouts), layouts,
                         check::usual_schedules(domain.semantics));
  check::run_wide_cases(kernel.runner, kernel.triager, builder, layouts);
}

void TimeSlice::record_recipe(const Input& source, std::size_t first) {
  if (!source.recipe) return;
  for (Finding& finding : builder.findings().subspan(first)) {
    finding.example.value().recipe = generate::text_of(*source.recipe);
  }
}

}  // namespace atomcheck::fuzz
