// The simulator gives the hardware's results: for each instruction form, and for whole specimens.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <mutex>
#include <set>

#include "agreement/compare.h"
#include "agreement/whole_cases.h"
#include "engine/gpu_pool.h"
#include "inputs.h"
#include "pipeline/targets.h"
#include "ptx/rules.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace atomcheck::properties {
namespace {

using agreement::Arena;
using agreement::Batch;
using testing::IsEmpty;

std::vector<Batch> all_batches() {
  return agreement::batches_of(agreement::all_forms());
}

Arena simulated_sample(const Batch& batch) {
  return simulate(batch, image_of(batch, agreement::sampled_rows));
}

TEST(Agreement, EveryRuleOfTheLoweringHasAForm) {
  std::set<std::pair<std::string, bool>> covered;
  for (const agreement::Form& form : agreement::all_forms()) {
    covered.emplace(form.mnemonic(), form.operands[0] && ir::is_float(form.operands[0]->type));
  }
  for (const auto& rule : ptx::float_rules()) {
    EXPECT_TRUE(covered.contains({std::string(rule.word), true})) << rule.word;
  }
  for (const ptx::Rules rules : {ptx::integer_rules(), ptx::bit_rules(), ptx::comparison_rules(),
                                 ptx::conversion_rules(), ptx::memory_rules(), ptx::warp_rules()}) {
    for (const auto& rule : rules) {
      EXPECT_TRUE(covered.contains({std::string(rule.word), false})) << rule.word;
    }
  }
}

TEST(Agreement, TheSimulatorGivesTheRecordedResults) {
  const std::string text = read_file(root() / "properties/agreement/sample.txt");
  const std::vector<std::string_view> lines = lines_of(text);
  const std::set<std::string_view> recorded(lines.begin(), lines.end());
  for (const Batch& batch : all_batches()) {
    for (const std::string& line : sample_of(batch, simulated_sample(batch))) {
      EXPECT_TRUE(recorded.contains(line)) << "the hardware did not give " << line;
    }
  }
}

TEST(Agreement, OneWrongBitShows) {
  const Batch batch = all_batches().front();
  const Arena right = simulated_sample(batch);
  Arena wrong = right;
  wrong[batch.row_bytes() - 16] ^= 1;
  EXPECT_THAT(compare(batch, right, right).differences, IsEmpty());
  EXPECT_THAT(compare(batch, right, wrong).differences, testing::SizeIs(1));
  EXPECT_NE(sample_of(batch, right), sample_of(batch, wrong));
}

class StressAgreementOnGpu : public OnGpu {
 protected:
  pipeline::Options options_ = options_for(engine::Engines::gpu);
};

// Leaves a new sample, and the differences, in $TEST_TMPDIR.
TEST_F(StressAgreementOnGpu, EveryForm) {
  constexpr std::uint32_t rows = 1 << 17;
  engine::GpuPool gpus(options_.open_device, 0);
  std::vector<Batch> batches = all_batches();
  std::erase_if(batches, [&](const Batch& batch) { return !can_run(Arch{batch.target}); });

  std::mutex mutex;
  agreement::Comparison total;
  std::map<std::size_t, std::vector<std::string>> samples;
  parallel_for(batches.size(), options_.jobs, [&](std::size_t index) {
    const Batch& batch = batches[index];
    const launch::Image image = image_of(batch, rows);
    const Arena simulated = simulate(batch, image);
    launch::Outcome real;
    gpus.with_device(
        [&](gpu::Device& device) { real = device.run(kernel_of(batch), image, {}).outcome; });
    ASSERT_EQ(real.ending, Ending::completed) << batch.forms.front().name << ": " << real.detail;
    const agreement::Comparison found = compare(batch, real.arena, simulated);

    const std::lock_guard lock(mutex);
    samples[index] = sample_of(batch, real.arena);
    std::ranges::copy(found.differences, std::back_inserter(total.differences));
    for (const auto& [tolerance, count] : found.excused) total.excused[tolerance] += count;
  });

  std::size_t forms = 0;
  std::string sample =
      fmt::format("# {}, CUDA driver {}\n", gpus.info().name, gpus.info().driver_version);
  for (const auto& [index, lines] : samples) {
    forms += lines.size();
    sample += fmt::format("{}\n", fmt::join(lines, "\n"));
  }
  const std::string differences = testing::TempDir() + "differences.txt";
  write_file(testing::TempDir() + "sample.txt", sample);
  write_file(differences, fmt::format("{}", fmt::join(total.differences, "")));
  fmt::print("{}: {} forms on {} rows each; differences within tolerance: {}\n", gpus.info().name,
             forms, rows, total.excused);
  EXPECT_EQ(total.differences.size(), 0) << "forms differ; see " << differences;
}

TEST_F(StressAgreementOnGpu, EverySpecimenOnOneThread) {
  Report report;
  engine::GpuPool gpus(options_.open_device, 0);
  std::vector<Subject> subjects;
  for (const std::string& name : specimen_names())
    std::ranges::copy(specimen(name), std::back_inserter(subjects));
  const compile::Compiler compiler = pipeline::make_compiler(options_);
  auto requests = pipeline::requests_for(subjects, options_, compiler, report);
  std::erase_if(requests, [&](const probe::Request& request) { return !can_run(request.arch); });
  const auto targets =
      pipeline::targets_of(requests, compiler.compile(requests, probe::Purpose::campaign));

  std::mutex mutex;
  agreement::CaseComparison total;
  parallel_for(targets.size(), options_.jobs, [&](std::size_t index) {
    gpus.with_device([&](gpu::Device& device) {
      const agreement::CaseComparison found =
          agreement::compare_whole_cases(targets[index], device);
      EXPECT_THAT(found.differences, IsEmpty());
      const std::lock_guard lock(mutex);
      total.compared += found.compared;
      total.left_out += found.left_out;
    });
  });
  fmt::print("{}: {} specimens, {} cases compared, {} left out\n", gpus.info().name,
             specimen_names().size(), total.compared, total.left_out);
  EXPECT_GT(total.compared, total.left_out);
}

}  // namespace
}  // namespace atomcheck::properties
