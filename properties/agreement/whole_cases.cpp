#include "agreement/whole_cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/simulation.h"
#include "generate/cases.h"
#include "launch/pack.h"
#include "model/names.h"
#include "ptx/module.h"

namespace atomcheck::agreement {
namespace {

constexpr std::uint64_t drawn_cases = 500;
constexpr std::size_t most_calls = 8;
constexpr std::size_t most_described_cases = 6;
constexpr std::size_t cases_per_launch = 256;

Case on_one_thread(Case input) {
  input.blocks = 1;
  input.threads_per_block = 1;
  input.timed = false;
  input.calls.resize(std::min(input.calls.size(), most_calls));
  for (std::uint32_t round = 0; round < input.calls.size(); ++round) {
    input.calls[round].thread = 0;
    input.calls[round].round = round;
  }
  return input;
}

// A collective is called by a whole warp or block, so it has no such cases.
std::vector<Case> single_thread_cases(const generate::Domain& domain) {
  if (domain.semantics.collective != Collective::none) return {};
  std::vector<Case> cases = generate::special_solos(domain, 1);
  std::vector<Case> races = generate::special_races(domain, 1);
  cases.insert(cases.end(), races.begin(), races.end());
  for (std::uint64_t seed = 0; seed < drawn_cases; ++seed) {
    cases.push_back(generate::draw(domain, generate::Contention::alone, seed));
  }
  for (Case& input : cases) input = on_one_thread(std::move(input));
  return cases;
}

// Only in f64 do computed NaNs keep payloads, and PTX does not say which.
void merge_computed_nans(History& history, const Semantics& semantics) {
  if (semantics.format != Format::f64 || moves_bits(semantics.op)) return;
  const auto merged = [](Bits value) { return is_nan(Format::f64, value) ? ~Bits{0} : value; };
  for (CallRecord& record : history.records) record.returned = merged(record.returned);
  for (std::size_t at = 0; at + sizeof(Bits) <= history.final.size(); at += sizeof(Bits)) {
    store(history.final, at, Format::f64, merged(load(history.final, at, Format::f64)));
  }
}

// All that the hardware can show of a history.
std::string visible_part(History history, const Semantics& semantics) {
  merge_computed_nans(history, semantics);
  std::string text = fmt::format("{}memory {:02x}", history.detail, fmt::join(history.final, ""));
  for (const CallRecord& record : history.records) {
    if (semantics.returns != Returns::none)
      text += fmt::format(", returned {:#x}", record.returned);
  }
  for (const GuardChange& change : history.guard_changes) {
    text += fmt::format(", guard byte {} is {:#x}", change.offset, change.after);
  }
  return text;
}

std::string case_text(const Case& input) {
  std::string text = fmt::format("memory {:02x}", fmt::join(input.initial, ""));
  for (const Call& call : input.calls)
    text += fmt::format(", {:#x} on {}", call.operand, call.index);
  return text;
}

class KernelComparison {
 public:
  KernelComparison(const engine::Target& target, const probe::Kernel& kernel, gpu::Device& device,
                   CaseComparison& comparison)
      : simulation_(target, kernel),
        deadlined_{kernel.entry, ptx::Module(kernel.ptx).with_deadline().text},
        device_(device),
        comparison_(comparison) {}

  void run() {
    const std::vector<Case> cases = single_thread_cases(simulation_.domain());
    for (const Case& input : cases) {
      History history = simulation_.replay(input, {}, false).history;
      if (history.ending != Ending::completed) {
        ++comparison_.left_out;
        continue;
      }
      waiting_.push_back(&input);
      simulated_.push_back(std::move(history));
      if (waiting_.size() == cases_per_launch) launch_waiting();
    }
    if (!waiting_.empty()) launch_waiting();
  }

 private:
  void launch_waiting() {
    const launch::Image image =
        launch::pack(waiting_, simulation_.domain().semantics, launch::Clock::engine);
    gpu::Launch launched = device_.run(deadlined_, image, {.deadline = std::chrono::seconds(1)});
    if (!launched.expired.empty()) launched.outcome = {Ending::hang, "a loop met the deadline; "};
    const std::vector<History> real = launch::unpack(waiting_, image, launched.outcome);
    for (std::size_t index = 0; index < real.size(); ++index) {
      compare(*waiting_[index], real[index], simulated_[index]);
    }
    waiting_.clear();
    simulated_.clear();
  }

  void compare(const Case& input, const History& real, const History& simulated) {
    const engine::Target& target = simulation_.target();
    const std::string hardware = visible_part(real, target.probe.semantics);
    const std::string ours = visible_part(simulated, target.probe.semantics);
    ++comparison_.compared;
    if (hardware == ours || comparison_.differences.size() == most_described_cases) return;
    comparison_.differences.push_back(
        fmt::format("{} for sm_{} in {} memory\n  case: {}\n  hardware: {}\n  simulator: {}",
                    target.subject.name, target.arch.number, name_of(input.space), case_text(input),
                    hardware, ours));
  }

  engine::Simulation simulation_;
  gpu::Kernel deadlined_;
  gpu::Device& device_;
  CaseComparison& comparison_;
  std::vector<const Case*> waiting_;
  std::vector<History> simulated_;
};

}  // namespace

CaseComparison compare_whole_cases(const engine::Target& target, gpu::Device& device) {
  CaseComparison comparison;
  for (const probe::Kernel& kernel : target.probe.kernels) {
    KernelComparison(target, kernel, device, comparison).run();
  }
  return comparison;
}

}  // namespace atomcheck::agreement
