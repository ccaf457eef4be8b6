// What every command that runs subjects shares: its targets, the compiler, the GPUs, the threads,
// the deadline and the report. A command adds subjects, and says what to do with each target.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "engine/gpu_set.h"
#include "engine/target.h"
#include "pipeline/options.h"
#include "support/parallel.h"
#include "support/stop.h"

namespace atomcheck::pipeline {

// One target, and its place in the report.
struct Task {
  engine::Target target;  // its probe is empty until it is compiled
  std::size_t slot = 0;
  std::size_t subject = 0;  // its index among those that were added with it
  double share_done = 0;
};

class Pipeline {
 public:
  // `engine` is the one that a target's result names until it has run.
  Pipeline(const Options& options, Engine engine, std::string device);

  // For a command that runs cases on the simulator and the GPU.
  explicit Pipeline(const Options& options);

  const Options& options() const { return options_; }
  Workers& workers() { return workers_; }
  results::LiveReport& report() { return *report_; }
  std::deque<Task>& tasks() { return tasks_; }

  // Each is set up when it is first asked for, which must be before threads start. They throw
  // UserError if there is no compiler, or no GPU when one is demanded.
  const compile::Compiler& compiler();
  engine::GpuSet& gpus();

  // Runs `command`, and returns the report. If a signal or the deadline cuts it short, the report
  // says so, and holds what was found until then.
  Report run(const std::function<void()>& command);

  // Adds a task for each subject on each of its targets.
  void add(std::span<const Subject> subjects);

  std::vector<probe::Request> requests() const;

  // Spares compiling those of the tasks that these probes are for.
  void reuse(probe::KnownProbes probes) { known_ = std::move(probes); }

  // Compiles the tasks, and hands each to `work` when it is ready, on any thread.
  void compile_and_run(probe::Purpose purpose, std::string_view phase,
                       const std::function<void(Task&)>& work);

  // How much of the work on a task is done, from 0 to 1.
  void show_progress(Task& task, double share);

  // Stand for the task until it is settled, in case the run ends first.
  void update(const Task& task, std::vector<Result> results);

  // Reports a task's final results, and saves their cases.
  void settle(const Task& task, std::vector<Result> results);

  void note(std::string sentence);

 private:
  void note_targets_without_gpu();

  const Options& options_;
  Engine engine_;
  std::string device_;
  std::shared_ptr<results::LiveReport> report_;
  Workers workers_;
  std::optional<Deadline> deadline_;
  std::unique_ptr<compile::Compiler> compiler_;
  std::optional<engine::GpuSet> gpus_;
  std::deque<Task> tasks_;
  probe::KnownProbes known_;

  std::atomic<bool> settled_after_stop_ = false;  // so those results may be cut short
  std::mutex progress_mutex_;
  std::string_view phase_;
  double tasks_done_ = 0;
};

// The reason of a result that a signal or the deadline cut short.
inline constexpr std::string_view cut_short = "the run ended before this was settled";

// The report's sentence on a run that a signal or the deadline has stopped.
std::string why_stopped(const Options& options);

}  // namespace atomcheck::pipeline
