// The GPU engine's handling of faults, hangs and races, against a GPU made of the simulator.

#include <gmock/gmock.h>

#include "check/check.h"
#include "check/sweep.h"
#include "pipeline/tests/simulated_gpu.h"
#include "replay/replay.h"
#include "results/verdict.h"
#include "support/files.h"

namespace atomcheck::check {
namespace {

using testing::HasSubstr;

class OnSimulatedGpu : public pipeline::WithSimulatedGpu {
 protected:
  OnSimulatedGpu() { options.save_directory = cases.path(); }

  Report check_it() { return check({&subject, 1}, options); }

  // Every old value, with the operands 0 and 1 as bit patterns.
  Sweep sweep_two_operands(const std::string& name) {
    load(name, probe::Purpose::sweep);
    engine::GpuPool gpus(options.open_device, 0);
    pipeline::Progress progress(options, "sweeping", 2);
    Sweep sweep;
    run_sweeps(probe.semantics, {&sweep, 1}, gpus, 1, progress, 2);
    return sweep;
  }

  Report replay_it(const Finding& finding, engine::Engines engines) {
    options.engines = engines;
    options.repeat = 2;
    return replay::replay({&finding.case_file, 1}, {}, options);
  }

  TemporaryDirectory cases;
};

TEST_F(OnSimulatedGpu, ACorrectAtomicPassesWithAndWithoutTheDeadline) {
  load("sub_cas");
  options.engines = engine::Engines::automatic;
  const Report report = check_it();
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  ASSERT_EQ(report.results.size(), 2);
  EXPECT_EQ(report.results[1].device, "Simulated GPU");
  EXPECT_EQ(2 * hardware.untouched_launches, hardware.launches);
}

TEST_F(OnSimulatedGpu, ItGoesOnAfterAMisalignedAddress) {
  load("half_max_cast_to_word");
  const KindSet kinds = results::kinds_of(check_it().results.at(0));
  EXPECT_TRUE(kinds.contains(Kind::misaligned));
  EXPECT_TRUE(kinds.contains(Kind::neighbour_changed));
}

TEST_F(OnSimulatedGpu, AKernelThatMayHangNeverRunsWithoutADeadline) {
  load("lock_released_after_loop");
  const Result result = check_it().results.at(0);
  EXPECT_EQ(results::kinds_of(result), KindSet{Kind::hang});
  EXPECT_EQ(hardware.endless_launches, 0);
  EXPECT_GT(result.cases, 100);
}

TEST_F(OnSimulatedGpu, AnExpiryThatTheSimulatorCannotConfirmIsInconclusive) {
  load("sub_cas");
  hardware.tamper = [](auto&, gpu::Launch& launched) { launched.expired = {1}; };
  const Result result = check_it().results.at(0);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("the simulator shows no hang"));
}

TEST_F(OnSimulatedGpu, UnderMpsNothingThatIsExpectedToFaultIsLaunched) {
  hardware.is_under_mps = true;
  load("half_max_cast_to_word");
  EXPECT_THAT(check_it().results.at(0).reason, HasSubstr("MPS"));
  EXPECT_EQ(hardware.launches, 0);

  load("sub_cas");
  hardware.tamper = [](auto&, gpu::Launch& launched) { launched = {{Ending::trap, "it trapped"}}; };
  EXPECT_EQ(check_it().results.at(0).verdict, Verdict::inconclusive);
  EXPECT_EQ(hardware.launches, 1);
}

TEST_F(OnSimulatedGpu, AnExclusiveCardGetsOneWorker) {
  hardware.memory_bytes = std::size_t{8} << 30;
  EXPECT_EQ(engine::GpuPool(options.open_device, 0).workers(), 4);
  hardware.is_exclusive = true;
  EXPECT_EQ(engine::GpuPool(options.open_device, 0).workers(), 1);
}

TEST_F(OnSimulatedGpu, AFamilyTargetRunsOnlyWithinItsFamily) {
  for (const auto& [capability, runs] : {std::pair(90U, false), {103U, true}, {120U, false}}) {
    hardware.capability = capability;
    EXPECT_EQ(engine::GpuPool(options.open_device, 0).can_run({100, "f"}), runs) << capability;
  }
}

TEST_F(OnSimulatedGpu, ADeadWorkerIsNoPass) {
  load("sub_cas");
  hardware.tamper = [&](auto&, gpu::Launch& launched) {
    if (hardware.launches == 9) launched = {{Ending::inconclusive, "the GPU worker died"}};
  };
  EXPECT_EQ(check_it().results.at(0).verdict, Verdict::inconclusive);
}

TEST_F(OnSimulatedGpu, AFaultThatTheSimulatorDoesNotForeseeIsTracedToOneCase) {
  load("sub_cas");
  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    if (image.threads_per_block == 3) launched = {{Ending::trap, "the GPU trapped"}};
  };
  const Finding finding = check_it().results.at(0).findings.at(0);
  EXPECT_EQ(finding.kind, Kind::trap);
  EXPECT_EQ(finding.example->input.threads_per_block, 3);
}

TEST_F(OnSimulatedGpu, AFaultThatDoesNotRecurIsNoPass) {
  load("sub_cas");
  hardware.tamper = [&](auto&, gpu::Launch& launched) {
    if (hardware.launches == 1) launched = {{Ending::trap, "the GPU trapped"}};
  };
  const Result result = check_it().results.at(0);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("the GPU trapped"));
}

TEST_F(OnSimulatedGpu, ARaceShrinksAndReplaysWithoutAGpu) {
  load("plain_read_and_write");
  const Finding finding = check_it().results.at(0).findings.at(0);
  EXPECT_EQ(finding.kind, Kind::lost_update);
  EXPECT_EQ(finding.example->input.calls.size(), 2);
  EXPECT_EQ(verdict_of(replay_it(finding, engine::Engines::sim)), Verdict::fail);
}

TEST_F(OnSimulatedGpu, AFailureThatOnlyTheGpuShowedIsNeverReplayedGreenByChance) {
  load("sub_cas");
  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    launched.outcome.arena[image.allocations[0].window] ^= 1;
  };
  const Finding finding = check_it().results.at(0).findings.at(0);
  ASSERT_EQ(finding.example->engine, Engine::gpu);
  EXPECT_EQ(verdict_of(replay_it(finding, engine::Engines::gpu)), Verdict::fail);
  EXPECT_EQ(verdict_of(replay_it(finding, engine::Engines::sim)), Verdict::inconclusive);
  hardware.tamper = [](auto&, auto&) {};
  EXPECT_EQ(verdict_of(replay_it(finding, engine::Engines::gpu)), Verdict::inconclusive);
}

TEST_F(OnSimulatedGpu, TheGpuClearsTheImplicitCasesOfARightAtomicAndTheyCount) {
  load("sub_cas");
  options.history_calls = 512;
  options.histories = 1;
  const Result explicit_only = check_it().results.at(0);
  EXPECT_EQ(hardware.cleared, 0);
  options.histories = 4;
  const Result result = check_it().results.at(0);
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_EQ(hardware.cleared, 3);
  EXPECT_EQ(result.cases, explicit_only.cases + 3);
  EXPECT_EQ(result.operations, explicit_only.operations + 3 * 512);
}

TEST_F(OnSimulatedGpu, WhatGoesWrongOnlyInAnImplicitCaseReachesTheHost) {
  load("sub_cas");
  options.history_calls = 512;
  const auto check_with = [&](const std::function<void(launch::Outcome&, std::size_t)>& spoil) {
    hardware.tamper = [&](const launch::Image& image, gpu::Launch& launched) {
      if (image.implicit.bytes != 0) spoil(launched.outcome, image.allocations[0].slots);
    };
    return check_it().results.at(0);
  };
  const Result wrong = check_with([](auto& outcome, auto slots) { outcome.arena[slots] ^= 1; });
  EXPECT_EQ(results::kinds_of(wrong), KindSet{Kind::not_linearizable});
  EXPECT_EQ(wrong.findings.at(0).example->input.calls.size(), 512);
  const Result trapped = check_with([](auto& outcome, auto) { outcome.ending = Ending::trap; });
  EXPECT_EQ(results::kinds_of(trapped), KindSet{Kind::trap});

  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    if (image.implicit.bytes != 0) launched = {.outcome = {Ending::inconclusive, "it died"}};
  };
  EXPECT_EQ(check_it().results.at(0).verdict, Verdict::inconclusive);
  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    if (image.implicit.bytes != 0) launched.expired = {1};
  };
  hardware.cleared = 0;
  const unsigned launches = hardware.launches;
  options.histories = 1;
  const std::uint64_t operations = check_it().results.at(0).operations;
  const unsigned explicit_only = hardware.launches - launches;
  options.histories = 2;
  // It expires, and runs again with its calls written out and more time.
  EXPECT_EQ(check_it().results.at(0).operations, operations + 512);
  EXPECT_EQ(hardware.launches - launches, 2 * explicit_only + 3);
  EXPECT_EQ(hardware.cleared, 0);
}

TEST_F(OnSimulatedGpu, ASweepOfACorrectAtomicHasNoSuspects) {
  const Sweep sweep = sweep_two_operands("half_max_word_cas");
  EXPECT_EQ(sweep.problem, "");
  EXPECT_EQ(sweep.suspects.size(), 0);
  EXPECT_EQ(sweep.calls, 2 * 2 * 65536);
}

TEST_F(OnSimulatedGpu, ASweepNoticesOneWrongValueAmongAll) {
  hardware.tamper = [](auto&, gpu::Launch& launched) {
    launched.outcome.arena.end()[-2 * (65536 - 0x3c01)] ^= 1;
  };
  const Sweep sweep = sweep_two_operands("half_max_word_cas");
  EXPECT_TRUE(sweep.saw_fault);
  ASSERT_EQ(sweep.suspects.size(), 1);
  EXPECT_EQ(atomcheck::load(sweep.suspects[0].initial, 0, Format::f16), 0x3c01);
  EXPECT_EQ(sweep.suspects[0].calls[0].operand, 1);
}

TEST_F(OnSimulatedGpu, ASweepThatFaultsSaysSo) {
  EXPECT_THAT(sweep_two_operands("half_max_cast_to_word").problem, HasSubstr("the sweep stopped"));
}

TEST_F(OnSimulatedGpu, AGpuThatIsTooOldIsLeftOutAloudOrIsAnError) {
  load("sub_cas");
  hardware.capability = 52;
  EXPECT_EQ(verdict_of(check_it()), Verdict::error);
  options.engines = engine::Engines::automatic;
  EXPECT_THAT(check_it().notes, testing::Contains(HasSubstr("cannot run sm_61")));
}

}  // namespace
}  // namespace atomcheck::check
