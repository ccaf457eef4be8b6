// fuzz on a real card, whose contexts can be poisoned and whose workers can die.

#include "fuzz/fuzz.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>

#include "inputs.h"
#include "results/verdict.h"
#include "support/files.h"

namespace atomcheck::properties {
namespace {

using AfterLaunch = std::function<void(const gpu::Launch&)>;

class WatchedDevice final : public gpu::Device {
 public:
  WatchedDevice(int ordinal, AfterLaunch after_launch)
      : device_(gpu::open_device(ordinal)), after_launch_(std::move(after_launch)) {}

  const gpu::DeviceInfo& info() const override { return device_->info(); }

  gpu::Launch run(const gpu::Kernel& kernel, const launch::Image& image,
                  const gpu::Limits& limits) override {
    gpu::Launch launched = device_->run(kernel, image, limits);
    after_launch_(launched);
    return launched;
  }

 private:
  std::unique_ptr<gpu::Device> device_;
  AfterLaunch after_launch_;
};

// While a GPU's slice runs, this process has no other children.
void kill_own_workers() {
  const std::string is_ours = fmt::format("PPid:\t{}", getpid());
  for (const std::filesystem::path& process : std::filesystem::directory_iterator("/proc")) {
    std::ifstream status(process / "status");
    for (std::string line; std::getline(status, line);) {
      if (line == is_ours) kill(std::stoi(process.filename()), SIGKILL);
    }
  }
}

class StressFuzzOnGpu : public OnGpu {
 protected:
  // Ends with the first slice that launches anything.
  Result fuzz_specimen(const std::string& name, const AfterLaunch& after_launch) {
    Subject subject = specimen(name).at(0);
    subject.spaces = {Space::global};
    pipeline::Options options = options_for(engine::Engines::gpu);
    options.archs = {Arch{61}};
    options.jobs = 2;
    options.open_device = [&](int ordinal) {
      return std::make_unique<WatchedDevice>(ordinal, [&](const gpu::Launch& launched) {
        ++launches;
        after_launch(launched);
      });
    };
    const fuzz::Plan plan{.time = std::chrono::minutes(10),
                          .corpus = corpus.path(),
                          .has_enough = [&] { return launches > 0; }};
    options.started = std::chrono::steady_clock::now();
    return fuzz::run({&subject, 1}, options, plan).results.at(0);
  }

  TemporaryDirectory corpus;
  std::atomic<unsigned> launches = 0;
};

TEST_F(StressFuzzOnGpu, AKilledWorkerCostsNothing) {
  const Result result = fuzz_specimen("sub_cas", [&](const gpu::Launch&) {
    if (launches == 3) kill_own_workers();
  });
  SCOPED_TRACE(text_of({.results = {result}}));
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_THAT(result.warnings, testing::Contains(testing::HasSubstr("worker died: 1")));
  EXPECT_GT(result.cases, 4096);
}

TEST_F(StressFuzzOnGpu, GoesOnAfterAPoisonedContext) {
  unsigned poisoned = 0;
  unsigned completed_since = 0;
  const Result result = fuzz_specimen("half_max_cast_to_word", [&](const gpu::Launch& launched) {
    if (launched.outcome.ending == Ending::misaligned) ++poisoned;
    if (launched.outcome.ending == Ending::completed && poisoned > 0) ++completed_since;
  });
  SCOPED_TRACE(text_of({.results = {result}}));
  EXPECT_GT(completed_since, 0);
  EXPECT_THAT(names_in(results::kinds_of(result)),
              testing::IsSupersetOf({"misaligned", "neighbour-changed"}));
}

}  // namespace
}  // namespace atomcheck::properties
