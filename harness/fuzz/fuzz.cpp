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

// The kernels that one engine can run. They take slices, so each gets about the same time.
struct RoundRobin {
  std::vector<std::pair<FuzzTarget*, std::size_t>> kernels;
  std::atomic<std::size_t> slices = 0;

  std::pair<FuzzTarget*, std::size_t> next() { return kernels[slices++ % kernels.size()]; }
};

class Fuzzer {
 public:
  Fuzzer(const engine::Options& options, const Plan& plan, Report& report)
      : options_(options),
        plan_(plan),
        report_(report),
        corpus_(plan.corpus),
        gpus_(options, plan.every_gpu, report),
        setting_{options, plan, gpus_, corpus_, [this] { return must_stop(); }},
        queues_(1 + gpus_.models().size()) {}

  void run(std::span<const Subject> subjects) {
    compile(subjects);
    // Compiling counts, but must leave some time for what the run is for.
    const Clock::time_point now = Clock::now();
    end_ = std::max(start_ + plan_.time, now + plan_.time / 2);
    for (const engine::Target& target : targets_) enter(fuzzed_.emplace_back(target, setting_));

    attempt([&] { run_slices(); });
    if (plan_.is_interrupted()) report_.gaps.push_back(cut_short("was interrupted"));
    attempt([&] { std::ranges::for_each(fuzzed_, &FuzzTarget::save_pools); });
    for (const FuzzTarget& fuzzed : fuzzed_) {
      std::ranges::move(fuzzed.results(), std::back_inserter(report_.results));
    }
    corpus_.report_errors(report_);
  }

 private:
  void compile(std::span<const Subject> subjects) {
    engine::Options options = options_;
    options.on_progress = [&](auto... state) {
      if (plan_.is_interrupted()) throw UserError("interrupted");
      if (options_.on_progress) options_.on_progress(state...);
    };
    try {
      const compile::Compiler compiler = engine::make_compiler(options);
      const auto requests = engine::requests_for(subjects, options, compiler, report_);
      std::set<Arch> archs;
      for (const probe::Request& request : requests) archs.insert(request.arch);
      report_.shards.at(0).archs.assign(archs.begin(), archs.end());
      targets_ = engine::targets_of(requests, compiler.compile(requests, probe::Purpose::campaign));
    } catch (const UserError&) {
      // The signal may have reached the compiler too.
      if (!plan_.is_interrupted()) throw;
    }
    for (const engine::GpuPool* model : gpus_.models()) {
      pipeline::note_targets_left_out(targets_, options_, *model, report_);
    }
  }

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
  std::vector<GpuSet::Card*> card_of_each_thread() {
    std::vector<GpuSet::Card*> threads;
    const unsigned share =
        options_.engines == engine::Engines::gpu ? options_.jobs - 1 : options_.jobs / 2;
    for (GpuSet::Card& card : gpus_.cards()) {
      if (queues_[1 + card.model].kernels.empty()) continue;
      const std::size_t count =
          std::clamp<std::size_t>(share / gpus_.cards().size(), 1, card.pool.workers());
      threads.insert(threads.end(), count, &card);
    }
    threads.resize(std::max<std::size_t>(options_.jobs, threads.size() + 1), nullptr);
    return threads;
  }

  void run_slices() {
    if (queues_[0].kernels.empty()) return;
    const std::vector<GpuSet::Card*> threads = card_of_each_thread();
    parallel_for(threads.size(), threads.size(), [&](std::size_t thread) {
      try {
        GpuSet::Card* card = threads[thread];
        while (!must_stop()) {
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
  bool run_gpu_slice(GpuSet::Card& card) {
    bool has_worker = false;
    try {
      card.pool.with_device([&](gpu::Device& device) {
        has_worker = true;
        const auto [fuzzed, kernel] = queues_[1 + card.model].next();
        fuzzed->run_gpu_slice(kernel, card.model, device);
      });
    } catch (const UserError& error) {
      if (has_worker) throw;
      const std::scoped_lock lock(setting_.announcing);
      const std::string note =
          fmt::format("GPU {} runs with fewer workers: {}", card.options.device, error.what());
      if (std::ranges::count(report_.notes, note) == 0) report_.notes.push_back(note);
    }
    return has_worker;
  }

  void show_progress() {
    const std::scoped_lock lock(setting_.announcing);
    if (options_.on_progress) {
      options_.on_progress("fuzzing", (Clock::now() - start_) / std::chrono::milliseconds(1),
                           (end_ - start_) / std::chrono::milliseconds(1));
    }
  }

  bool must_stop() const { return has_failed_ || Clock::now() >= end_ || plan_.is_interrupted(); }

  // What was found so far is still reported. The second error is most likely the first again.
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (!report_.errors.empty()) return;
      report_.errors.emplace_back(error.what());
      if (Clock::now() < end_) report_.gaps.push_back(cut_short("stopped at an error"));
    }
  }

  std::string cut_short(std::string_view how) const {
    using Seconds = std::chrono::duration<double>;
    return fmt::format("shard {}/{} {} after {:.0f} of {:.0f} s", plan_.shard.index,
                       plan_.shard.count, how, Seconds(Clock::now() - start_).count(),
                       Seconds(plan_.time).count());
  }

  const engine::Options& options_;
  const Plan& plan_;
  Report& report_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point end_;
  std::atomic<bool> has_failed_ = false;

  Corpus corpus_;
  GpuSet gpus_;
  Setting setting_;
  std::vector<engine::Target> targets_;
  std::deque<FuzzTarget> fuzzed_;
  std::vector<RoundRobin> queues_;  // the simulator's, then one for each model
};

}  // namespace

Report run(std::span<const Subject> subjects, const engine::Options& options, const Plan& plan) {
  std::string names;
  for (const Subject& subject : subjects) names += subject.name + '\n';
  Report report{.seed = options.seed,
                .shards = {{plan.shard.index, plan.shard.count, {}, hash_text(names)}}};
  Fuzzer(options, plan, report).run(subjects);
  return report;
}

}  // namespace atomcheck::fuzz
