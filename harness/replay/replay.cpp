#include "replay/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/case_file.h"
#include "results/recurrence.h"
#include "support/error.h"

namespace atomcheck::replay {
namespace {

namespace fs = std::filesystem;

constexpr unsigned schedules_per_repeat = 250;

struct SavedCase {
  fs::path file;
  Counterexample example;
  std::vector<Case> kept;  // of a collection, whose example has only a subject and a target
};

SavedCase read_saved(const fs::path& file, const fs::path& root) {
  if (!codec::is_collection(file)) {
    SavedCase saved{file, codec::read_case(file, root)};
    saved.example.subject.spaces = {saved.example.input.space};
    return saved;
  }
  Collection collection = codec::read_collection(file, root);
  SavedCase saved{file, {.subject = std::move(collection.subject), .arch = collection.arch}};
  for (KeptCase& kept : collection.cases) saved.kept.push_back(std::move(kept.input));
  return saved;
}

std::vector<fs::path> case_files(std::span<const fs::path> places, Report& report) {
  std::vector<fs::path> files;
  for (const fs::path& place : places) {
    if (!fs::is_directory(place)) {
      files.push_back(place);
      continue;
    }
    const std::vector<fs::path> found = codec::case_files_under(place);
    // Beside other places, a note would let their pass stand for this one's too.
    std::vector<std::string>& remarks = places.size() == 1 ? report.notes : report.errors;
    if (found.empty()) remarks.push_back(fmt::format("{} holds no case files", place.string()));
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

std::vector<SavedCase> read_cases(std::span<const fs::path> places, const fs::path& root,
                                  const pipeline::Options& options, Report& report) {
  std::vector<SavedCase> cases;
  for (const fs::path& file : case_files(places, report)) {
    try {
      SavedCase saved = read_saved(file, root);
      Subject& subject = saved.example.subject;
      std::ranges::copy(options.replay_flags, std::back_inserter(subject.flags));
      subject.archs = options.archs.empty() ? std::vector{saved.example.arch} : options.archs;
      // Today's header says whether the call is still void.
      if (!subject.returns_stated) subject.semantics.returns = Returns::old_value;
      cases.push_back(std::move(saved));
    } catch (const UserError& error) {
      report.errors.emplace_back(error.what());
    }
  }
  return cases;
}

void run_saved_case(const pipeline::KernelRun& kernel, const SavedCase& saved,
                    const pipeline::Options& options) {
  // A fix may bring other caveats with it, so the policy is learned anew.
  kernel.triager.learn_off_the_record();
  kernel.triager.keep_cases_as_they_are();
  if (saved.kept.empty()) {
    rerun(kernel, saved.example, options);
  } else {
    kernel.triager.explore(saved.kept, options.seed, options.repeat);
  }
}

std::vector<Result> replay_one(pipeline::Pipeline& pipeline, const pipeline::Task& task,
                               const SavedCase& saved) {
  const pipeline::Options& options = pipeline.options();
  std::vector<Result> found =
      pipeline::run_on_engines(pipeline, task, [&](const pipeline::KernelRun& kernel) {
        run_saved_case(kernel, saved, options);
      }).results;
  if (saved.kept.empty()) {
    results::doubt_unless_fixed(found, saved.example, saved.file, task.target, options.strictness);
  }
  for (Result& result : found) {
    result.coverage.classes.clear();
    for (Finding& finding : result.findings) finding.case_file = saved.file;
  }
  return found;
}

}  // namespace

void rerun(const pipeline::KernelRun& kernel, const Counterexample& saved,
           const pipeline::Options& options) {
  const bool simulated = kernel.runner.engine() == Engine::sim;
  for (const bool stale_loads : {false, true}) {
    if (!simulated || kernel.builder.kinds_in(saved.input.space).contains(saved.violation.kind))
      break;
    kernel.triager.examine(
        saved.input, kernel.simulation.replay(saved.input, saved.schedule, stale_loads), false);
  }
  const bool is_small = saved.input.calls.size() <= 64;
  kernel.triager.explore({&saved.input, 1}, options.seed,
                         options.repeat * (simulated && is_small ? schedules_per_repeat : 1));
}

Report replay(std::span<const fs::path> places, const fs::path& root,
              const pipeline::Options& options) {
  pipeline::Pipeline pipeline(options);
  return pipeline.run([&] {
    Report remarks{.seed = options.seed};
    const std::vector<SavedCase> cases = read_cases(places, root, options, remarks);
    pipeline.report().edit([&](Report& report) { report = remarks; });
    if (cases.empty()) return;

    std::vector<Subject> subjects;
    subjects.reserve(cases.size());
    for (const SavedCase& saved : cases) subjects.push_back(saved.example.subject);
    pipeline.gpus();
    pipeline.add(subjects);
    pipeline.compile_and_run(
        probe::Purpose::campaign, "replaying", [&](const pipeline::Task& task) {
          pipeline.settle(task, replay_one(pipeline, task, cases[task.subject]));
        });
  });
}

}  // namespace atomcheck::replay
