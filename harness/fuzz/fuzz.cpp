#include "fuzz/fuzz.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "fuzz/track.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace atomcheck::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

// The kernels that one engine can run. They take turns, so each gets about the same time.
struct Rota {
  std::vector<std::pair<Track*, std::size_t>> kernels;
  std::atomic<std::size_t> turns = 0;

  std::pair<Track*, std::size_t> next() { return kernels[turns++ % kernels.size()]; }
};

class Fuzzer {
 public:
  Fuzzer(const campaign::Options& options, const Plan& plan, Report& report)
      : options_(options),
        plan_(plan),
        report_(report),
        corpus_(plan.corpus),
        fleet_(options, plan.every_gpu, report),
        setting_{options, plan, fleet_, corpus_, [this] { return must_stop(); }},
        rotas_(1 + fleet_.models().size()) {}

  void run(std::span<const Subject> subjects) {
    compile(subjects);
    // Compiling counts, but must leave some time for what the run is for.
    const Clock::time_point now = Clock::now();
    end_ = std::max(start_ + plan_.time, now + plan_.time / 2);
    for (const campaign::Target& target : targets_) enter(tracks_.emplace_back(target, setting_));

    attempt([&] { take_turns(); });
    if (plan_.is_interrupted()) report_.gaps.push_back(cut_short("was interrupted"));
    attempt([&] { std::ranges::for_each(tracks_, &Track::save_pools); });
    for (const Track& track : tracks_) {
      std::ranges::move(track.results(), std::back_inserter(report_.results));
    }
    corpus_.report_errors(report_);
  }

 private:
  void compile(std::span<const Subject> subjects) {
    campaign::Options options = options_;
    options.on_progress = [&](auto... state) {
      if (plan_.is_interrupted()) throw UserError("interrupted");
      if (options_.on_progress) options_.on_progress(state...);
    };
    try {
      const subject::Compiler compiler = campaign::make_compiler(options);
      const auto requests = campaign::requests_for(subjects, options, compiler, report_);
      std::set<Arch> archs;
      for (const subject::Request& request : requests) archs.insert(request.arch);
      report_.shards.at(0).archs.assign(archs.begin(), archs.end());
      targets_ =
          campaign::targets_of(requests, compiler.compile(requests, subject::Purpose::campaign));
    } catch (const UserError&) {
      // The signal may have reached the compiler too.
      if (!plan_.is_interrupted()) throw;
    }
    for (const campaign::GpuPool* model : fleet_.models()) {
      campaign::note_targets_left_out(targets_, options_, *model, report_);
    }
  }

  void enter(Track& track) {
    const campaign::Target& target = track.target();
    for (std::size_t kernel = 0; kernel < target.probe.kernels.size(); ++kernel) {
      for (std::size_t engine = 0; engine < rotas_.size(); ++engine) {
        if (engine == 0 || fleet_.models()[engine - 1]->can_run(target.arch)) {
          rotas_[engine].kernels.emplace_back(&track, kernel);
        }
      }
    }
  }

  // Each thread keeps to one engine. Judging a GPU's histories is a core's work too, so the GPUs
  // get half of the jobs, or all but one if only they are reported.
  std::vector<Fleet::Card*> card_of_each_thread() {
    std::vector<Fleet::Card*> threads;
    const unsigned share =
        options_.engines == campaign::Engines::gpu ? options_.jobs - 1 : options_.jobs / 2;
    for (Fleet::Card& card : fleet_.cards()) {
      if (rotas_[1 + card.model].kernels.empty()) continue;
      const std::size_t count =
          std::clamp<std::size_t>(share / fleet_.cards().size(), 1, card.pool.workers());
      threads.insert(threads.end(), count, &card);
    }
    threads.resize(std::max<std::size_t>(options_.jobs, threads.size() + 1), nullptr);
    return threads;
  }

  void take_turns() {
    if (rotas_[0].kernels.empty()) return;
    const std::vector<Fleet::Card*> threads = card_of_each_thread();
    parallel_for(threads.size(), threads.size(), [&](std::size_t thread) {
      try {
        Fleet::Card* card = threads[thread];
        while (!must_stop()) {
          if (card == nullptr) {
            const auto [track, kernel] = rotas_[0].next();
            track->take_simulator_turn(kernel);
          } else if (!take_gpu_turn(*card)) {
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
  bool take_gpu_turn(Fleet::Card& card) {
    bool has_worker = false;
    try {
      card.pool.with_device([&](gpu::Device& device) {
        has_worker = true;
        const auto [track, kernel] = rotas_[1 + card.model].next();
        track->take_gpu_turn(kernel, card.model, device);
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

  const campaign::Options& options_;
  const Plan& plan_;
  Report& report_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point end_;
  std::atomic<bool> has_failed_ = false;

  Corpus corpus_;
  Fleet fleet_;
  Setting setting_;
  std::vector<campaign::Target> targets_;
  std::deque<Track> tracks_;
  std::vector<Rota> rotas_;  // the simulator's, then one for each model
};

}  // namespace

Report run(std::span<const Subject> subjects, const campaign::Options& options, const Plan& plan) {
  std::string names;
  for (const Subject& subject : subjects) names += subject.name + '\n';
  Report report{.seed = options.seed,
                .shards = {{plan.shard.index, plan.shard.count, {}, hash_text(names)}}};
  Fuzzer(options, plan, report).run(subjects);
  return report;
}

}  // namespace atomcheck::fuzz
