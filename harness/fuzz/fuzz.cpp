#include "fuzz/fuzz.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "fuzz/fuzz_target.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace atomcheck::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

// The kernels that one engine can run. They take turns, so each gets about the same time.
struct RoundRobin {
  std::vector<std::pair<FuzzTarget*, std::size_t>> kernels;
  std::atomic<std::size_t> slices = 0;

  std::pair<FuzzTarget*, std::size_t> next() { return kernels[slices++ % kernels.size()]; }
};

// After its time, a run may still finish the first slices, on which a pass rests.
constexpr std::chrono::milliseconds overtime(1200);

class Fuzzer {
 public:
  Fuzzer(pipeline::Pipeline& pipeline, const Plan& plan)
      : pipeline_(pipeline),
        options_(pipeline.options()),
        plan_(plan),
        corpus_(plan.corpus),
        gpus_(pipeline.gpus()),
        context_{pipeline, plan, corpus_, [this] { return must_stop(); }},
        queues_(1 + gpus_.models().size()) {}

  void run(std::span<const Subject> subjects) {
    pipeline_.add(subjects);
    std::set<Arch> archs;
    for (const pipeline::Task& task : pipeline_.tasks()) archs.insert(task.target.arch);
    pipeline_.report().edit(
        [&](Report& report) { report.shards.at(0).archs.assign(archs.begin(), archs.end()); });
    pipeline_.compile_and_run(probe::Purpose::campaign, "compiling", [](pipeline::Task&) {});
    for (const pipeline::Task& task : pipeline_.tasks())
      enter(fuzzed_.emplace_back(task, context_));

    attempt([&] { run_slices(); });
    std::ranges::for_each(fuzzed_, &FuzzTarget::settle);
    attempt([&] { std::ranges::for_each(fuzzed_, &FuzzTarget::save_pools); });
    pipeline_.report().edit([&](Report& report) {
      if (stop_cause() == StopCause::signal) report.gaps.push_back(ended_early("was interrupted"));
      corpus_.report_errors(report);
    });
  }

 private:
  void enter(FuzzTarget& fuzzed) {
    const engine::Target& target = fuzzed.target();
    for (std::size_t kernel = 0; kernel < target.probe.kernels.size(); ++kernel) {
      for (std::size_t engine = 0; engine < queues_.size(); ++engine) {
        if (engine == 0 || gpus_.models()[engine - 1]->can_run(target.arch)) {
          queues_[engine].kernels.emplace_back(&fuzzed, kernel);
        }
      }
    }
  }

  // Each thread keeps to one engine. Judging a GPU's histories is a core's work too, so the GPUs
  // get half of the jobs, or all but one if only they are reported.
  std::vector<engine::GpuPool*> card_of_each_thread() {
    std::vector<engine::GpuPool*> threads;
    const unsigned share =
        options_.engines == engine::Engines::gpu ? options_.jobs - 1 : options_.jobs / 2;
    for (engine::GpuPool& card : gpus_.cards()) {
      if (queues_[1 + gpus_.model_of(card)].kernels.empty()) continue;
      const std::size_t count =
          std::clamp<std::size_t>(share / gpus_.cards().size(), 1, card.workers());
      threads.insert(threads.end(), count, &card);
    }
    threads.resize(std::max<std::size_t>(options_.jobs, threads.size() + 1), nullptr);
    return threads;
  }

  bool has_first_slices_left(const engine::GpuPool* card) const {
    const RoundRobin& queue = queues_[card == nullptr ? 0 : 1 + gpus_.model_of(*card)];
    return queue.slices < queue.kernels.size();
  }

  void run_slices() {
    if (queues_[0].kernels.empty()) return;
    const std::vector<engine::GpuPool*> threads = card_of_each_thread();
    parallel_for(threads.size(), threads.size(), [&](std::size_t thread) {
      try {
        engine::GpuPool* card = threads[thread];
        while (!is_aborted() && (!is_time_up() || has_first_slices_left(card))) {
          if (card == nullptr) {
            const auto [fuzzed, kernel] = queues_[0].next();
            fuzzed->run_simulator_slice(kernel);
          } else if (!run_gpu_slice(*card)) {
            card = nullptr;
          }
          show_progress();
        }
      } catch (...) {
        has_failed_ = true;
        throw;
      }
    });
  }

  // False if the card takes no further worker. The one that it started with is then in use, and
  // goes on.
  bool run_gpu_slice(engine::GpuPool& card) {
    bool has_worker = false;
    try {
      card.with_device([&](gpu::Device& device) {
        has_worker = true;
        const auto [fuzzed, kernel] = queues_[1 + gpus_.model_of(card)].next();
        fuzzed->run_gpu_slice(kernel, gpus_.model_of(card), device);
      });
    } catch (const UserError& error) {
      if (has_worker) throw;
      pipeline_.note(
          fmt::format("GPU {} runs with fewer workers: {}", card.ordinal(), error.what()));
    }
    return has_worker;
  }

  void show_progress() {
    const std::scoped_lock lock(progress_mutex_);
    if (!options_.on_progress) return;
    const auto spent = (Clock::now() - options_.started) / std::chrono::milliseconds(1);
    options_.on_progress("fuzzing", spent, plan_.time.count());
  }

  bool is_time_up() const { return Clock::now() >= options_.started + plan_.time; }

  bool must_stop() const { return is_aborted() || is_time_up(); }
  bool is_aborted() const { return has_failed_ || stop_requested() || plan_.has_enough(); }

  // What was found so far is still reported. The second error is most likely the first again.
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the results say what was cut short
    } catch (const std::exception& error) {
      pipeline_.report().edit([&](Report& report) {
        if (!report.errors.empty()) return;
        report.errors.push_back(message_of(error));
        if (!is_time_up()) report.gaps.push_back(ended_early("stopped at an error"));
      });
    }
  }

  std::string ended_early(std::string_view how) const {
    using Seconds = std::chrono::duration<double>;
    return fmt::format("shard {}/{} {} after {:.0f} of {:.0f} s", plan_.shard.index,
                       plan_.shard.count, how, Seconds(Clock::now() - options_.started).count(),
                       Seconds(plan_.time).count());
  }

  pipeline::Pipeline& pipeline_;
  const pipeline::Options& options_;
  const Plan& plan_;
  std::atomic<bool> has_failed_ = false;
  std::mutex progress_mutex_;

  Corpus corpus_;
  engine::GpuSet& gpus_;
  FuzzContext context_;
  std::deque<FuzzTarget> fuzzed_;
  std::vector<RoundRobin> queues_;  // the simulator's, then one for each model
};

}  // namespace

Report run(std::span<const Subject> subjects, pipeline::Options options, const Plan& plan) {
  options.time = plan.time + overtime;
  std::string names;
  for (const Subject& subject : subjects) names += subject.name + '\n';
  pipeline::Pipeline pipeline(options);
  pipeline.report().edit([&](Report& report) {
    report.shards = {{plan.shard.index, plan.shard.count, {}, hash_text(names)}};
  });
  return pipeline.run([&] { Fuzzer(pipeline, plan).run(subjects); });
}

}  // namespace atomcheck::fuzz
