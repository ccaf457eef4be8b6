#include "check/sweep.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "generate/operands.h"
#include "judge/judge.h"
#include "launch/sweep.h"
#include "oracle/cell.h"
#include "support/parallel.h"
#include "support/rounding.h"

namespace atomcheck::check {
namespace {

constexpr std::uint32_t operands_per_launch = 64;
constexpr std::size_t most_suspects = 1 << 15;
constexpr gpu::Duration sweep_deadline = std::chrono::seconds(1);

// What one launch showed.
struct Anomalies {
  std::vector<std::pair<Kind, launch::Pair>> first_of_each_kind;
  std::vector<launch::Pair> oddities;
  std::string problem;
};

// Says what a stored value that is not the oracle's amounts to. One case serves for every pair.
class PairJudge {
 public:
  PairJudge(const Semantics& semantics, NanRule nan)
      : semantics_(semantics),
        policy_{all_caveats, nan},
        input_(launch::case_of_pair(semantics, Space::global, {}, 0)) {
    semantics_.returns = Returns::none;
    history_.records.resize(1);
    history_.final = input_.initial;
  }

  void check_operand(Bits operand, std::span<const std::uint8_t> stored_for, Anomalies& anomalies) {
    const Format format = semantics_.format;
    input_.calls = launch::case_of_pair(semantics_, Space::global, {0, operand}, 0).calls;
    const Call call = input_.calls[0];
    const bool is_total = oracle::is_total(semantics_);
    const bool merges_nans = !moves_bits(semantics_.op);
    for (Bits old = 0; old < launch::sweep_values && !saw_fault_; ++old) {
      std::uint16_t stored = 0;
      std::memcpy(&stored, &stored_for[2 * old], sizeof stored);
      if (!is_total && !oracle::is_defined(semantics_, old, operand)) continue;
      const auto right = static_cast<Bits>(
          oracle::apply(semantics_, old, call.operand, call.expected, policy_.nan));
      if (stored == right || (merges_nans && is_nan(format, stored) && is_nan(format, right)))
        continue;
      judge_pair({old, operand}, stored, anomalies);
    }
  }

 private:
  void judge_pair(launch::Pair pair, Bits stored, Anomalies& anomalies) {
    const generate::Arguments arguments{input_.calls[0].operand, input_.calls[0].expected};
    if (!generate::is_admissible(semantics_, pair.old, {&arguments, 1})) return;
    store(input_.initial, 0, semantics_.format, pair.old);
    store(history_.final, 0, semantics_.format, stored);
    for (const Violation& violation :
         judge::judge(semantics_, policy_, input_, history_).violations) {
      if (!seen_.contains(violation.kind))
        anomalies.first_of_each_kind.emplace_back(violation.kind, pair);
      seen_.insert(violation.kind);
      saw_fault_ |= !is_caveat(violation.kind);
    }
  }

  Semantics semantics_;
  Policy policy_;
  Case input_;
  History history_;
  KindSet seen_;
  bool saw_fault_ = false;
};

class Sweeper {
 public:
  Sweeper(const Semantics& semantics, std::span<Sweep> sweeps, engine::GpuPool& gpus)
      : semantics_(semantics), sweeps_(sweeps), gpus_(gpus), kinds_(sweeps.size()) {}

  void run_operands(std::uint32_t first, std::uint32_t count) {
    // Kernels with the same semantics mostly agree, and then the oracle has nothing new to say.
    gpu::Launch checked;
    NanRule checked_rule = NanRule::ignore;
    Anomalies checked_anomalies;
    for (std::size_t index = 0; index < sweeps_.size(); ++index) {
      const Sweep& sweep = sweeps_[index];
      if (is_settled(sweep)) continue;
      gpu::Launch launched = launch(sweep, first, count);
      if (!launched.expired.empty() || launched.outcome.ending != Ending::completed) {
        const std::string why =
            launched.expired.empty() ? launched.outcome.detail : "a loop ran past its deadline";
        enter(index, {.problem = "the sweep stopped: " + why}, 0);
        continue;
      }
      const launch::SweepResult result = launch::read_sweep(launched.outcome.arena);
      const bool is_known =
          !checked.outcome.arena.empty() && checked_rule == sweep.learned.nan &&
          std::ranges::equal(result.stored, launch::read_sweep(checked.outcome.arena).stored);
      if (!is_known) checked_anomalies = compare(result, sweep.learned.nan, first, count);
      Anomalies anomalies = checked_anomalies;
      anomalies.oddities = result.oddities;
      if (result.has_more_oddities) anomalies.problem = too_many_oddities;
      enter(index, anomalies, std::uint64_t{2} * count * launch::sweep_values);
      checked = std::move(launched);
      checked_rule = sweep.learned.nan;
    }
  }

 private:
  static constexpr const char* too_many_oddities =
      "too many pairs return another value, or differ between the offsets, to judge each";

  gpu::Launch launch(const Sweep& sweep, std::uint32_t first, std::uint32_t count) {
    launch::Image image = launch::sweep_image(semantics_, sweep.space, first, count);
    image.phases = sweep.phases;
    gpu::Launch launched;
    gpus_.with_device([&](gpu::Device& device) {
      launched = device.run(sweep.kernel, image, {.deadline = sweep_deadline});
    });
    return launched;
  }

  Anomalies compare(const launch::SweepResult& result, NanRule nan, std::uint32_t first,
                    std::uint32_t count) const {
    Anomalies anomalies;
    PairJudge pairs(semantics_, nan);
    for (std::uint32_t row = 0; row < count; ++row) {
      pairs.check_operand(first + row, result.stored.subspan(2 * row * launch::sweep_values),
                          anomalies);
    }
    return anomalies;
  }

  bool is_settled(const Sweep& sweep) {
    const std::scoped_lock lock(mutex_);
    return sweep.saw_fault || !sweep.problem.empty();
  }

  void enter(std::size_t index, const Anomalies& anomalies, std::uint64_t calls) {
    const std::scoped_lock lock(mutex_);
    Sweep& sweep = sweeps_[index];
    const auto suspect = [&](launch::Pair pair, std::uint32_t at) {
      sweep.suspects.push_back(launch::case_of_pair(semantics_, sweep.space, pair, at));
    };
    sweep.calls += calls;
    for (const auto& [kind, pair] : anomalies.first_of_each_kind) {
      if (!kinds_[index].contains(kind)) suspect(pair, 0);
      kinds_[index].insert(kind);
      sweep.saw_fault |= !is_caveat(kind);
    }
    for (const launch::Pair& pair : anomalies.oddities) {
      for (const std::uint32_t at : {0, 1}) suspect(pair, at);
    }
    if (sweep.suspects.size() > most_suspects) sweep.problem = too_many_oddities;
    if (sweep.problem.empty()) sweep.problem = anomalies.problem;
  }

  const Semantics& semantics_;
  std::span<Sweep> sweeps_;
  engine::GpuPool& gpus_;
  std::vector<KindSet> kinds_;
  std::mutex mutex_;
};

}  // namespace

void run_sweeps(const Semantics& semantics, std::span<Sweep> sweeps, engine::GpuPool& gpus,
                unsigned jobs, pipeline::Progress& progress, std::uint32_t operands) {
  Sweeper sweeper(semantics, sweeps, gpus);
  const std::uint32_t launches = ceil_div(operands, operands_per_launch);
  parallel_for(launches, jobs, [&](std::size_t index) {
    const auto first = static_cast<std::uint32_t>(index * operands_per_launch);
    const std::uint32_t count = std::min(operands_per_launch, operands - first);
    sweeper.run_operands(first, count);
    progress.advance(count);
  });
}

}  // namespace atomcheck::check
