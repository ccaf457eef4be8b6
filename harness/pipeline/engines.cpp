#include "pipeline/engines.h"

#include <fmt/format.h>

#include <deque>

#include "engine/gpu_runner.h"
#include "model/names.h"
#include "ptx/module.h"
#include "results/verdict.h"
#include "support/error.h"

namespace atomcheck::pipeline {
namespace {

// One target on its way through the engines.
class TargetRun {
 public:
  TargetRun(Pipeline& pipeline, const Task& task, const Work& work)
      : pipeline_(pipeline),
        task_(task),
        work_(work),
        simulated_(
            engine::blank_result(task.target, Engine::sim, std::string(engine::simulator_name))) {
    for (const engine::GpuPool* model : pipeline.gpus().models()) {
      on_gpus_.emplace_back(engine::blank_result(task.target, Engine::gpu, model->info().name));
    }
  }

  EngineResults run() && {
    const std::vector<engine::GpuPool*>& models = pipeline_.gpus().models();
    run_into(simulated_, [&] {
      for (std::size_t kernel = 0; kernel < task_.target.probe.kernels.size(); ++kernel) {
        work_on(simulation(kernel), simulation(kernel), simulated_);
      }
    });
    for (std::size_t model = 0; model < models.size(); ++model) {
      if (!models[model]->can_run(task_.target.arch) || !task_.target.probe.error.empty()) continue;
      run_into(on_gpus_[model], [&] { run_on_gpu(*models[model], on_gpus_[model]); });
    }
    EngineResults all = results_so_far("");
    all.learned = std::move(learned_);
    return all;
  }

 private:
  engine::Simulation& simulation(std::size_t kernel) {
    if (kernel == simulations_.size()) {
      simulations_.emplace_back(task_.target, task_.target.probe.kernels[kernel]);
    }
    return simulations_.at(kernel);
  }

  void work_on(engine::Runner& runner, engine::Simulation& simulation,
               results::ResultBuilder& builder) {
    const Options& options = pipeline_.options();
    const bool is_reported =
        runner.engine() == Engine::gpu || options.engines != engine::Engines::gpu;
    triage::Triager triager(runner, simulation, builder, options.seed);
    triager.use(pipeline_.workers());
    if (!is_reported) triager.keep_cases_as_they_are();
    throw_if_stopped();
    work_({runner, simulation, triager, builder, is_reported});
    learned_[runner.domain().space] = triager.learned();
    pipeline_.update(task_, held_to_expectation(results_so_far(cut_short), task_.target));
  }

  void run_on_gpu(engine::GpuPool& card, results::ResultBuilder& builder) {
    try {
      card.with_device([&](gpu::Device& device) {
        for (std::size_t kernel = 0; kernel < task_.target.probe.kernels.size(); ++kernel) {
          engine::Simulation& beside = simulation(kernel);
          engine::GpuRunner runner(device, beside, simulated_.kinds_in(beside.domain().space));
          work_on(runner, beside, builder);
          if (runner.stopped()) builder.give_up(runner.stop_reason());
        }
      });
    } catch (const UserError& error) {
      builder.give_up(error.what());
    }
  }

  EngineResults results_so_far(std::string_view doubt) {
    const auto closed = [&](results::ResultBuilder builder) {
      builder.give_up(doubt);
      return std::move(builder).close();
    };
    return concluded(pipeline_, task_.target, closed(simulated_),
                     [&](std::size_t model) { return closed(on_gpus_[model]); });
  }

  Pipeline& pipeline_;
  const Task& task_;
  const Work& work_;
  std::deque<engine::Simulation> simulations_;
  results::ResultBuilder simulated_;
  std::vector<results::ResultBuilder> on_gpus_;
  std::map<Space, Policy> learned_;
};

// With no simulator result beside it, a pass on the GPU would hide what the simulator saw.
void mention_unshown(Result& result, KindSet simulated) {
  for (const Kind kind : every<Kind>()) {
    if (!simulated.contains(kind) || results::kinds_of(result).contains(kind)) continue;
    result.warnings.push_back(fmt::format(
        "the simulator finds {}, which this GPU did not show; see --engine sim", name_of(kind)));
  }
}

Result mismatch_result(const engine::Target& target, const engine::GpuPool& card) {
  Result result = engine::blank_result(target, Engine::gpu, card.info().name);
  result.verdict = Verdict::error;
  result.reason = card.mismatch(target.arch) + "; choose a target with --arch, such as native";
  return result;
}

}  // namespace

EngineResults run_on_engines(Pipeline& pipeline, const Task& task, const Work& work) {
  return TargetRun(pipeline, task, work).run();
}

void run_into(results::ResultBuilder& builder, const std::function<void()>& work) {
  try {
    work();
  } catch (const Stopped&) {
    builder.give_up(cut_short);
  } catch (const ptx::SyntaxError& error) {
    builder.give_up(fmt::format("its PTX cannot be read: {}", error.what()));
  }
}

EngineResults concluded(Pipeline& pipeline, const engine::Target& target, Result on_simulator,
                        const std::function<Result(std::size_t model)>& on_gpu) {
  const Options& options = pipeline.options();
  const engine::GpuSet& gpus = pipeline.gpus();
  const bool is_gpu_only = options.engines == engine::Engines::gpu;
  EngineResults all{.simulated = results::kinds_of(on_simulator)};
  if (!is_gpu_only) all.results.push_back(std::move(on_simulator));

  for (std::size_t model = 0; model < gpus.models().size(); ++model) {
    const engine::GpuPool& card = *gpus.models()[model];
    if (!target.probe.error.empty()) {
      // One result is enough to say that it does not compile.
      if (all.results.empty()) all.results.push_back(on_gpu(model));
    } else if (card.can_run(target.arch)) {
      all.results.push_back(on_gpu(model));
      if (is_gpu_only) mention_unshown(all.results.back(), all.simulated);
    } else if (engine::demands_gpu(options.engines) && !gpus.can_run(target.arch)) {
      all.results.push_back(mismatch_result(target, card));
    }
  }
  for (Result& result : all.results) results::conclude(result, target.subject, options.strictness);
  return all;
}

std::vector<Result> held_to_expectation(EngineResults concluded, const engine::Target& target) {
  for (Result& result : concluded.results) {
    results::hold_to_expectation(result, target, concluded.simulated);
  }
  return std::move(concluded.results);
}

}  // namespace atomcheck::pipeline
