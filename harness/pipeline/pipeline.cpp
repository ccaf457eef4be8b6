#include "pipeline/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/simulation.h"
#include "model/names.h"
#include "pipeline/targets.h"
#include "probe/inspection.h"
#include "results/save.h"

namespace atomcheck::pipeline {
namespace {

constexpr std::uint64_t progress_per_task = 1'000;

void add_once(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

}  // namespace

Pipeline::Pipeline(const Options& options, Engine engine, std::string device)
    : options_(options),
      engine_(engine),
      device_(std::move(device)),
      report_(options.report ? options.report : std::make_shared<results::LiveReport>()),
      workers_(options.jobs) {
  if (options.time) deadline_.emplace(options.started + *options.time);
}

Pipeline::Pipeline(const Options& options)
    : Pipeline(options, Engine::sim, std::string(engine::simulator_name)) {
  report_->edit([&](Report& report) { report.seed = options.seed; });
}

const compile::Compiler& Pipeline::compiler() {
  if (!compiler_) compiler_ = std::make_unique<compile::Compiler>(make_compiler(options_));
  return *compiler_;
}

engine::GpuSet& Pipeline::gpus() {
  if (gpus_) return *gpus_;
  gpus_.emplace(options_.engines, options_.open_device, options_.device);
  for (const std::string& sentence : gpus_->notes()) note(sentence);
  if (options_.engines == engine::Engines::gpu) {
    engine_ = Engine::gpu;
    device_ = gpus_->models().at(0)->info().name;
  }
  return *gpus_;
}

Report Pipeline::run(const std::function<void()>& command) {
  try {
    command();
    if (settled_after_stop_) throw Stopped();
  } catch (const Stopped&) {
    report_->edit([&](Report& report) { report.gaps.push_back(why_stopped(options_)); });
  }
  return report_->snapshot();
}

void Pipeline::add(std::span<const Subject> subjects) {
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    Report remarks;
    for (probe::Request& request :
         requests_for(subjects.subspan(index, 1), options_, compiler(), remarks)) {
      engine::Target target{std::move(request.subject), request.arch};
      Result not_run = engine::blank_result(target, engine_, device_);
      not_run.reason = cut_short;
      tasks_.push_back({std::move(target), report_->reserve({std::move(not_run)}), index});
    }
    report_->edit([&](Report& report) {
      add_once(report.notes, remarks.notes);
      add_once(report.left_out, remarks.left_out);
    });
  }
  note_targets_without_gpu();
}

void Pipeline::note_targets_without_gpu() {
  if (!gpus_ || options_.engines != engine::Engines::automatic) return;
  std::set<Arch> archs;
  for (const Task& task : tasks_) archs.insert(task.target.arch);
  for (const engine::GpuPool* model : gpus_->models()) {
    for (const Arch& arch : archs) {
      if (model->can_run(arch)) continue;
      note(fmt::format("the GPU is left out for {}: {}", name_of(arch), model->mismatch(arch)));
    }
  }
}

std::vector<probe::Request> Pipeline::requests() const {
  std::vector<probe::Request> all;
  all.reserve(tasks_.size());
  for (const Task& task : tasks_) all.push_back({task.target.subject, task.target.arch});
  return all;
}

void Pipeline::compile_and_run(probe::Purpose purpose, std::string_view phase,
                               const std::function<void(Task&)>& work) {
  phase_ = phase;
  if (options_.on_progress) options_.on_progress("compiling", 0, tasks_.size());
  const auto run_task = [&](Task& task, probe::Probe probe) {
    if (probe.error.empty()) manifest::complete_types(task.target.subject, probe.found_types);
    task.target.probe = std::move(probe);
    throw_if_stopped();
    show_progress(task, 0);
    work(task);
    show_progress(task, 1);
  };
  std::vector<Task*> ready;
  std::vector<Task*> waiting;
  std::vector<probe::Request> wanted;
  for (Task& task : tasks_) {
    const Subject& subject = task.target.subject;
    const bool is_known = subject.setup.empty() && subject.reference.empty() &&
                          known_.contains(probe::key_of(subject, task.target.arch));
    (is_known ? ready : waiting).push_back(&task);
    if (!is_known) wanted.push_back({subject, task.target.arch});
  }
  workers_.for_each(ready.size(), [&](std::size_t index) {
    const engine::Target& target = ready[index]->target;
    run_task(
        *ready[index],
        probe::adapted_to(target.subject, known_.at(probe::key_of(target.subject, target.arch))));
  });
  compiler().compile_each(wanted, purpose, workers_, [&](std::size_t index, probe::Probe probe) {
    run_task(*waiting[index], std::move(probe));
  });
}

void Pipeline::show_progress(Task& task, double share) {
  const std::scoped_lock lock(progress_mutex_);
  tasks_done_ += share - std::exchange(task.share_done, share);
  if (!options_.on_progress) return;
  options_.on_progress(phase_, static_cast<std::uint64_t>(tasks_done_ * progress_per_task),
                       tasks_.size() * progress_per_task);
}

void Pipeline::update(const Task& task, std::vector<Result> results) {
  report_->update(task.slot, std::move(results));
}

void Pipeline::settle(const Task& task, std::vector<Result> results) {
  if (stop_requested()) settled_after_stop_ = true;
  Report saved{.results = std::move(results)};
  results::save_cases(saved, options_.save_directory, options_.save_caveats);
  // The same folder fails for every case, and once says it.
  report_->edit([&](Report& report) {
    if (report.errors.empty()) report.errors = saved.errors;
  });
  report_->settle(task.slot, std::move(saved.results));
}

void Pipeline::note(std::string sentence) {
  report_->edit([&](Report& report) { add_once(report.notes, {std::move(sentence)}); });
}

std::string why_stopped(const Options& options) {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - options.started;
  return fmt::format(fmt::runtime(stop_cause() == StopCause::deadline
                                      ? "the time ran out after {:.0f} s; raise --time"
                                      : "the run was interrupted after {:.0f} s"),
                     spent.count());
}

}  // namespace atomcheck::pipeline
