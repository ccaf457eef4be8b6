// Runs end after a number of slices, or at a failure, and never by the clock.

#include "fuzz/fuzz.h"

#include <gmock/gmock.h>

#include <atomic>
#include <set>

#include "check/check.h"
#include "codec/case_file.h"
#include "engine/simulation.h"
#include "fuzz/case_sampler.h"
#include "pipeline/tests/simulated_gpu.h"
#include "results/verdict.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::fuzz {
namespace {

using engine::Engines;
using testing::Contains;
using testing::HasSubstr;

// Wrong only if all four bytes of the operand are as named, which takes four nested branches.
constexpr std::string_view guarded_add = R"(
__device__ __noinline__ bool is(unsigned value, unsigned byte) { return (value & 255) == byte; }
__device__ unsigned add(unsigned* cell, unsigned value) {
  if (is(value, 0x5a) && is(value >> 8, 0x13) && is(value >> 16, 0xc7) && is(value >> 24, 0x29)) ++value;
  return atomicAdd(cell, value);
})";

// Wrong for one operand, which nothing leads to.
constexpr std::string_view needle_add = R"(
__device__ unsigned add(unsigned* cell, unsigned value) {
  unsigned hash = value * 2654435761U;
  hash = (hash ^ hash >> 15) * 2246822519U;
  constexpr unsigned first = 0x12345678U * 2654435761U;
  return atomicAdd(cell, value + (hash == (first ^ first >> 15) * 2246822519U));
})";

class Fuzzing : public pipeline::WithSimulatedGpu {
 protected:
  Fuzzing() {
    options.on_progress = [this](std::string_view phase, auto, auto) {
      slices += phase == "fuzzing" ? 1 : 0;
    };
  }

  void write_subject(std::string_view header) {
    write_file(folder.path() / "add.cuh", header);
    subject = {.name = "add",
               .header = folder.path() / "add.cuh",
               .call = "add({ptr}, {value})",
               .type = "unsigned",
               .spaces = {Space::global}};
    options.engines = Engines::sim;
  }

  Report fuzz_until(const std::function<bool()>& is_enough) {
    slices = 0;
    plan.has_enough = is_enough;
    return run({&subject, 1}, options, plan);
  }

  Result first_turn() {
    return fuzz_until([&] { return slices >= 1; }).results.at(0);
  }

  // A stand-in with no memory has room for one worker, and the first slice is never cut short.
  Report fuzz_until_each_gpu_has_launched() {
    return fuzz_until([&] {
      const std::scoped_lock lock(hardware.mutex);
      return hardware.launches_on.size() == hardware.names.size();
    });
  }

  TemporaryDirectory folder;
  Plan plan{.time = std::chrono::hours(1), .corpus = folder.path() / "corpus"};
  std::atomic<unsigned> slices = 0;
};

TEST_F(Fuzzing, CoverageLeadsToAFaultThatACheckMissesAndItsRecipeMakesItAgain) {
  write_subject(guarded_add);
  options.cases.reset();
  ASSERT_EQ(verdict_of(check::check({&subject, 1}, options)), Verdict::pass);

  const auto live = options.report = std::make_shared<results::LiveReport>();
  const Result result =
      fuzz_until([&] { return live->faults() > 0 || slices > 400; }).results.at(0);
  options.report.reset();
  ASSERT_TRUE(exists(result.findings.at(0).case_file));
  const Counterexample& example = result.findings.at(0).example.value();
  EXPECT_EQ(example.input.calls.at(0).operand, 0x29c7135a);
  EXPECT_EQ(result.coverage.edges_reached, result.coverage.edges);

  options.recipe = generate::parse_recipe(example.recipe);
  const Result again = check::check({&subject, 1}, options).results.at(0);
  EXPECT_EQ(again.cases, 1);
  EXPECT_EQ(again.verdict, Verdict::fail);
}

TEST_F(Fuzzing, ASavedFailureRunsFirstAndIsKeptOnce) {
  write_subject(needle_add);
  ASSERT_EQ(first_turn().verdict, Verdict::pass);

  const Case input{.initial = {0, 0, 0, 0}, .calls = {{.operand = 0x12345678}}};
  codec::write_case(plan.corpus / "by hand/needle.json",
                    {.subject = subject, .arch = Arch{86}, .input = input});
  for (options.seed = 1; options.seed <= 2; ++options.seed) {
    EXPECT_EQ(first_turn().verdict, Verdict::fail);
  }
  EXPECT_EQ(codec::case_files_under(plan.corpus / "failures").size(), 1);
}

TEST_F(Fuzzing, SavedCasesOutliveARename) {
  write_subject(needle_add);
  Subject earlier = subject;
  earlier.name = "earlier";
  earlier.header.replace_filename("earlier.cuh");
  earlier.call = "earlier({ptr}, {value})";
  const Case input{.initial = {0, 0, 0, 0}, .calls = {{.operand = 0x12345678}}};
  codec::write_case(plan.corpus / "failures/earlier.json",
                    {.subject = earlier, .arch = Arch{86}, .input = input});
  EXPECT_EQ(first_turn().verdict, Verdict::fail);

  std::filesystem::remove_all(plan.corpus);
  codec::write_collection(plan.corpus / "mine/earlier.kept.json",
                          {earlier, Arch{86}, {{"", input}}});
  EXPECT_EQ(first_turn().verdict, Verdict::fail);
}

TEST_F(Fuzzing, TheNextRunGoesOnFromTheKeptCases) {
  write_subject(needle_add);
  const Result first = fuzz_until([&] { return slices >= 4; }).results.at(0);
  const std::filesystem::path file = codec::case_files_under(plan.corpus).at(0);
  Collection collection = codec::read_collection(file);
  EXPECT_EQ(collection.cases.size(), first.coverage.kept);
  EXPECT_GE(first_turn().coverage.combinations, first.coverage.combinations);

  collection.cases.push_back({"", {.initial = {0, 0, 0, 0}, .calls = {{.operand = 0x12345678}}}});
  codec::write_collection(file, collection);
  EXPECT_EQ(first_turn().verdict, Verdict::fail);
}

TEST_F(Fuzzing, WhatAnotherProcessKeptMeanwhileStays) {
  write_subject(needle_add);
  const KeptCase theirs{"", {.initial = {1, 2, 3, 4}, .calls = {{.operand = 7}}}};
  std::filesystem::path file;
  fuzz_until([&] {
    if (slices == 1 && file.empty()) {
      file = codec::case_files_under(plan.corpus).at(0);
      codec::write_collection(file, {subject, Arch{61}, {theirs}});
    }
    return slices >= 4;
  });
  EXPECT_THAT(codec::read_collection(file).cases, Contains(theirs));
  EXPECT_GT(codec::read_collection(file).cases.size(), 1);
}

TEST_F(Fuzzing, ATornFileIsAnErrorAndIsLeftAsItIs) {
  write_subject(needle_add);
  first_turn();
  const std::filesystem::path file = codec::case_files_under(plan.corpus).at(0);
  write_file(file, "{");
  const Report report = fuzz_until([&] { return slices >= 1; });
  EXPECT_THAT(report.errors, testing::ElementsAre(HasSubstr(file.filename())));
  EXPECT_GT(report.results.at(0).cases, 0);
  EXPECT_EQ(read_file(file), "{");
}

TEST_F(Fuzzing, AFailureIsSavedBesideATornFileOfItsName) {
  write_subject("__device__ unsigned add(unsigned* cell, unsigned) { return *cell; }");
  const std::filesystem::path file = first_turn().findings.at(0).case_file;
  write_file(file, "{");
  EXPECT_EQ(codec::read_case(first_turn().findings.at(0).case_file).violation.kind,
            Kind::wrong_value);
  EXPECT_EQ(read_file(file), "{");
}

TEST_F(Fuzzing, ASpillIntoAnotherCallsCellIsNotBlamedOnThatCall) {
  write_subject(R"(
__device__ short add(short* cell, short value) {
  unsigned shift = 8 * ((size_t)cell & 2);
  return atomicAdd((unsigned*)((size_t)cell & ~3ULL), (unsigned short)value << shift) >> shift;
})");
  subject.type = "short";
  subject.semantics.format = Format::i16;
  const Case input{.initial = {1, 0, 0, 0},
                   .count = 2,
                   .calls = {{.index = 1}, {.round = 1, .operand = 0xffff}}};
  codec::write_case(plan.corpus / "spill.json",
                    {.subject = subject, .arch = Arch{61}, .input = input});
  EXPECT_EQ(results::kinds_of(first_turn()),
            KindSet({Kind::neighbour_changed, Kind::needs_padding}));
}

TEST_F(Fuzzing, ACallThatIsWrongOnlyOnTheNanThatAnotherLeftIsNoRace) {
  load("half_add_as_integer");
  options.engines = Engines::sim;
  const Case input{.initial = {0xde, 0x7e},
                   .threads_per_block = 2,
                   .calls = {{.thread = 0, .operand = 0x5880}, {.thread = 1, .operand = 0x5890}}};
  codec::write_case(plan.corpus / "nan.json",
                    {.subject = subject, .arch = Arch{61}, .input = input});
  EXPECT_EQ(results::kinds_of(first_turn()), KindSet({Kind::wrong_value, Kind::needs_padding}));
}

TEST_F(Fuzzing, AKernelThatGotNoTurnIsNoPass) {
  write_subject(needle_add);
  subject.spaces = {Space::global, Space::shared};
  const Result result = first_turn();
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("raise --time"));
}

TEST_F(Fuzzing, ShardsNeverDealTheSameCaseAndEachRecipeMakesItsOwn) {
  load("sub_cas");
  const engine::Target target{subject, Arch{61}, probe};
  engine::Simulation simulation(target, probe.kernels[0]);
  simulation.record_outcomes();
  Pool pool(std::make_shared<Features>(simulation.program(), probe.semantics));
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const generate::Recipe recipe{generate::Source::solo, {seed}};
    const Input made{generate::make(simulation.domain(), recipe), recipe};
    simulation.run({&made.input, 1}, 0, [&](const Case&, const engine::Trial& trial) {
      pool.offer(made, trial);
      return true;
    });
  }

  // So few parents have the same mutants again and again.
  std::map<std::uint64_t, unsigned> dealt_by;
  std::size_t repeats = 0;
  for (unsigned index = 1; index <= 3; ++index) {
    const Shard shard{index, 3};
    CaseSampler sampler(simulation.domain(), shard, index, Engine::sim, pool);
    for (int draw = 0; draw < 4000; ++draw) {
      const std::optional<Input> made = sampler.sample();
      if (!made) continue;
      ASSERT_EQ(generate::make(simulation.domain(), made->recipe.value()), made->input);
      const auto [first, is_new] = dealt_by.emplace(hash_of(made->input), index);
      ASSERT_EQ(first->second, index);
      repeats += is_new ? 0 : 1;
    }
  }
  EXPECT_GT(repeats, 100);
  EXPECT_GT(dealt_by.size(), 2000);
}

class FuzzingOnGpus : public Fuzzing {
 protected:
  // A native add, which is quick on the stand-in.
  FuzzingOnGpus() { load("sub_as_native_add"); }

  Result on_the_gpu() { return fuzz_until_each_gpu_has_launched().results.at(0); }
};

TEST_F(FuzzingOnGpus, EveryVisibleGpuIsUsedAndEachModelHasAResult) {
  hardware.names = {"Small", "Large", "Small"};
  options.engines = Engines::automatic;
  options.device.reset();
  std::vector<std::string> devices;
  for (const Result& result : fuzz_until_each_gpu_has_launched().results) {
    EXPECT_EQ(result.verdict, Verdict::pass) << result.reason;
    devices.push_back(result.device);
  }
  EXPECT_THAT(devices, testing::ElementsAre("simulator", "Small", "Large"));
}

TEST_F(FuzzingOnGpus, AWorkerThatDiesOnceCostsNothingAndIsMentioned) {
  hardware.tamper = [&](auto&, gpu::Launch& launched) {
    if (hardware.launches == 3)
      launched = {.outcome = {Ending::inconclusive, "died"}, .worker_died = true};
  };
  const Result result = on_the_gpu();
  EXPECT_EQ(result.verdict, Verdict::pass) << result.reason;
  EXPECT_THAT(result.warnings, Contains(HasSubstr("worker died: 1")));
}

// The stand-in picks a case with 64 threads to a block, and knows it again by its memory.
TEST_F(FuzzingOnGpus, ACaseThatKillsTheWorkerOrPoisonsItsContextCostsThatCaseAlone) {
  for (const Ending ending : {Ending::inconclusive, Ending::trap}) {
    using Memory = std::vector<std::uint8_t>;
    Memory deadly;
    std::set<Memory> lost;  // launched, and not since in a launch that ended
    hardware.launches_on.clear();
    hardware.tamper = [&](const launch::Image& image, gpu::Launch& launched) {
      std::set<Memory> cases;
      for (const launch::Allocation& allocation : image.allocations) {
        const auto window = image.arena.begin() + allocation.window;
        cases.emplace(window, window + allocation.window_bytes);
      }
      if (deadly.empty() && image.threads_per_block == 64 && cases.size() > 16) {
        deadly = std::ranges::max(cases, {}, &Memory::size);
      }
      if (cases.contains(deadly)) {
        launched = {.outcome = {ending, "it is gone"}, .worker_died = ending != Ending::trap};
        lost.merge(cases);
      } else {
        for (const Memory& memory : cases) lost.erase(memory);
      }
    };
    std::filesystem::remove_all(plan.corpus);
    const Result result = on_the_gpu();
    EXPECT_EQ(result.verdict, ending == Ending::trap ? Verdict::fail : Verdict::inconclusive);
    EXPECT_EQ(lost, std::set{deadly});
    EXPECT_GT(result.cases, 4096);
  }
}

TEST_F(FuzzingOnGpus, AFailureThatStaysAwayOnUnchangedCodeIsNoPass) {
  hardware.tamper = [](const launch::Image& image, gpu::Launch& launched) {
    launched.outcome.arena[image.allocations[0].window] ^= 1;
  };
  ASSERT_EQ(on_the_gpu().verdict, Verdict::fail);
  options.engines = Engines::sim;
  const Result result = first_turn();
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("replay it on one"));
}

TEST_F(FuzzingOnGpus, NorIsOneThatOnlyTheUnreportedSimulatorShowsAgain) {
  const Case race{.initial = {0, 0, 0, 0}, .blocks = 2, .calls = {{.thread = 0}, {.thread = 1}}};
  codec::write_case(plan.corpus / "race.json", {.subject = subject,
                                                .arch = Arch{61},
                                                .ptx_hash = probe.ptx_hash,
                                                .input = race,
                                                .violation = {.kind = Kind::lost_update}});
  EXPECT_THAT(on_the_gpu().reason, HasSubstr("did not recur"));
}

TEST_F(FuzzingOnGpus, ACardThatTakesOneWorkerOnlyIsUsedWithThatOne) {
  hardware.memory_bytes = std::size_t{8} << 30;
  options.jobs = 3;
  std::atomic<int> opened = 0;
  options.open_device = [&, open = options.open_device](int ordinal) {
    if (++opened > 1) throw UserError("it is busy");
    return open(ordinal);
  };
  const Report report = fuzz_until([&] {
    const std::scoped_lock lock(hardware.mutex);
    return opened > 1 && hardware.launches > 0;
  });
  EXPECT_EQ(report.results.at(0).verdict, Verdict::pass);
  EXPECT_THAT(report.notes, Contains(HasSubstr("fewer workers: it is busy")));
}

TEST_F(FuzzingOnGpus, AGpuThatWasAskedForAndCannotRunTheCodeIsAnError) {
  hardware.capability = 52;
  options.engines = Engines::both;
  EXPECT_EQ(verdict_of(fuzz_until([&] { return slices >= 1; })), Verdict::error);
}

}  // namespace
}  // namespace atomcheck::fuzz
