// The GPU engine's handling of faults, hangs and races, against a GPU made of the simulator.

#include <gmock/gmock.h>

#include <map>

#include "campaign/check.h"
#include "campaign/replay.h"
#include "campaign/sweep.h"
#include "campaign/target.h"
#include "campaign/verdict.h"
#include "codec/manifest_file.h"
#include "ptx/module.h"
#include "sim/simulator.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::campaign {
namespace {

using testing::HasSubstr;

// What the stand-in does to each launch that ran to its end, and what it has seen.
struct Hardware {
  std::map<Space, std::shared_ptr<const ir::Program>> programs;
  std::function<void(const launch::Image&, gpu::Launch&)> tamper = [](auto&, auto&) {};
  unsigned capability = 90;
  unsigned launches = 0;
  unsigned untouched_launches = 0;
  unsigned endless_launches = 0;
};

// A sweep has no cases, so the simulator is told that all of its arena is in bounds.
launch::Image with_bounds(launch::Image image) {
  const auto bytes = static_cast<std::uint32_t>(image.arena.size());
  if (image.allocations.empty()) image.allocations = {{0, image.blocks, 0, bytes, bytes - 32}};
  return image;
}

class SimulatedDevice final : public gpu::Device {
 public:
  explicit SimulatedDevice(Hardware& hardware)
      : hardware_(hardware), info_{"Simulated GPU", hardware.capability} {}

  const gpu::DeviceInfo& info() const override { return info_; }

  gpu::Launch run(const gpu::Kernel&, const launch::Image& image,
                  const gpu::Limits& limits) override {
    const bool has_deadline = limits.deadline.count() != 0;
    hardware_.untouched_launches += has_deadline ? 0 : 1;
    sim::Run run = sim::Simulator(hardware_.programs.at(image.space))
                       .run(with_bounds(image), *sim::random_scheduler(++hardware_.launches),
                            {.stale_loads = false});
    gpu::Launch launched{{run.outcome.ending, "the GPU faulted", std::move(run.outcome.arena)}};
    if (run.outcome.ending == Ending::hang) {
      hardware_.endless_launches += has_deadline ? 0 : 1;
      return {.expired = {1}};
    }
    if (run.outcome.ending == Ending::completed) hardware_.tamper(image, launched);
    return launched;
  }

 private:
  Hardware& hardware_;
  gpu::DeviceInfo info_;
};

class OnSimulatedGpu : public testing::Test {
 protected:
  OnSimulatedGpu() {
    options.open_device = [this](int) { return std::make_unique<SimulatedDevice>(hardware); };
  }

  // Loads the first subject of a specimen, in global memory.
  void load(const std::string& name, subject::Purpose purpose = subject::Purpose::campaign) {
    subject = codec::read_annotated_header(ATOMCHECK_SOURCE_DIR "/properties/specimens/" + name +
                                           ".cuh")[0];
    subject.expect.reset();
    subject.expect_on.clear();
    subject.spaces = {Space::global};
    const subject::Request request{subject, Arch{61}};
    probe = make_compiler(options).compile({&request, 1}, purpose)[0];
    const subject::Kernel& kernel = probe.kernels.at(0);
    hardware.programs[Space::global] =
        std::make_shared<ir::Program>(ptx::Module(kernel.ptx).lower(kernel.entry));
  }

  Report check_it() { return check({&subject, 1}, options); }

  // Every old value, with the operands 0 and 1 as bit patterns.
  Sweep sweep_two_operands(const std::string& name) {
    load(name, subject::Purpose::sweep);
    Report report;
    GpuPool gpus(options, report);
    Progress progress(options, "sweeping", 2);
    Sweep sweep;
    run_sweeps(probe.semantics, {&sweep, 1}, gpus, 1, progress, 2);
    return sweep;
  }

  Report replay_it(const Finding& finding, Engines engines) {
    options.engines = engines;
    options.repeat = 2;
    return replay({&finding.case_file, 1}, {}, options);
  }

  TemporaryDirectory cases;
  Hardware hardware;
  Subject subject;
  subject::Probe probe;
  Options options{.seed = 1,
                  .cases = 40,
                  .history_calls = 0,
                  .archs = {Arch{61}},
                  .engines = Engines::gpu,
                  .save_directory = cases.path()};
};

TEST_F(OnSimulatedGpu, ACorrectAtomicPassesWithAndWithoutTheDeadline) {
  load("sub_cas");
  options.engines = Engines::automatic;
  const Report report = check_it();
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  ASSERT_EQ(report.results.size(), 2);
  EXPECT_EQ(report.results[1].device, "Simulated GPU");
  EXPECT_EQ(2 * hardware.untouched_launches, hardware.launches);
}

TEST_F(OnSimulatedGpu, ItGoesOnAfterAMisalignedAddress) {
  load("half_max_cast_to_word");
  const KindSet kinds = kinds_of(check_it().results.at(0));
  EXPECT_TRUE(kinds.contains(Kind::misaligned));
  EXPECT_TRUE(kinds.contains(Kind::neighbour_changed));
}

TEST_F(OnSimulatedGpu, AKernelThatMayHangNeverRunsWithoutADeadline) {
  load("lock_released_after_loop");
  const Result result = check_it().results.at(0);
  EXPECT_EQ(kinds_of(result), KindSet{Kind::hang});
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
  EXPECT_EQ(verdict_of(replay_it(finding, Engines::sim)), Verdict::fail);
}

TEST_F(OnSimulatedGpu, AFailureThatOnlyTheGpuShowedIsNeverReplayedGreenByChance) {
  load("sub_cas");
  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    launched.outcome.arena[image.allocations[0].window] ^= 1;
  };
  const Finding finding = check_it().results.at(0).findings.at(0);
  ASSERT_EQ(finding.example->engine, Engine::gpu);
  EXPECT_EQ(verdict_of(replay_it(finding, Engines::gpu)), Verdict::fail);
  EXPECT_EQ(verdict_of(replay_it(finding, Engines::sim)), Verdict::inconclusive);
  hardware.tamper = [](auto&, auto&) {};
  EXPECT_EQ(verdict_of(replay_it(finding, Engines::gpu)), Verdict::inconclusive);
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
  options.engines = Engines::automatic;
  EXPECT_THAT(check_it().notes, testing::Contains(HasSubstr("cannot run sm_61")));
}

}  // namespace
}  // namespace atomcheck::campaign
