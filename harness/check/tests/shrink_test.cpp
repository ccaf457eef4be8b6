#include "triage/shrink.h"

#include "engine/simulation.h"
#include "generate/cases.h"
#include "pipeline/tests/simulated_gpu.h"
#include "support/tests/property.h"

namespace atomcheck::check {
namespace {

using Shrinking = pipeline::WithSimulatedGpu;

TEST_F(Shrinking, KeepsTheKindAndNeverGrowsTheCase) {
  for (const auto& [name, kind] : {std::pair("plain_read_and_write", Kind::lost_update),
                                   std::pair("half_max_cast_to_word", Kind::misaligned),
                                   std::pair("float_max_as_unsigned", Kind::wrong_value)}) {
    load(name);
    const engine::Target target{subject, Arch{61}, probe};
    engine::Simulation simulation(target, target.probe.kernels.at(0));
    int shrunk = 0;
    EXPECT_TRUE(holds_for(60, [&, wanted = kind] {
      const auto contention =
          any_bool() ? generate::Contention::alone : generate::Contention::one_warp;
      const Case input = generate::draw(simulation.domain(), contention, any_bits());
      const auto found = triage::find_evidence(simulation, {}, input, wanted, 4);
      if (!found) return;
      ++shrunk;
      const triage::Evidence small = triage::shrink(*found, simulation, simulation, {});
      const judge::Judgement again =
          triage::judge_trial(probe.semantics, {}, small.input, small.trial);
      RC_ASSERT(std::ranges::count(again.violations, wanted, &Violation::kind) > 0);
      RC_ASSERT(small.input.calls.size() <= input.calls.size());
    })) << name;
    EXPECT_GT(shrunk, 2) << name;
  }
}

}  // namespace
}  // namespace atomcheck::check
