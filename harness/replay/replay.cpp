#include "replay/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/case_file.h"
#include "engine/progress.h"
#include "model/names.h"
#include "results/verdict.h"
#include "support/error.h"
#include "support/parallel.h"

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
                                  const engine::Options& options, Report& report) {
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
                    const engine::Options& options) {
  // A fix may bring other caveats with it, so the policy is learned anew.
  kernel.triager.learn_off_the_record();
  kernel.triager.keep_cases_as_they_are();
  if (saved.kept.empty()) {
    rerun(kernel, saved.example, options);
  } else {
    kernel.triager.explore(saved.kept, options.seed, options.repeat);
  }
}

// A race that stays away proves nothing, unless the code has changed and the engine that showed the
// race has run it.
void doubt_quiet_runs(std::vector<Result>& results, const Counterexample& saved,
                      const engine::Target& target) {
  const auto shows_it = [&](const Result& result) {
    return results::kinds_of(result).contains(saved.violation.kind) ||
           result.verdict == Verdict::fail;
  };
  if (is_caveat(saved.violation.kind) || std::ranges::any_of(results, shows_it)) return;
  const bool unchanged = target.probe.ptx_hash == saved.ptx_hash;
  const auto ran = [&](Engine engine) {
    return std::ranges::count(results, engine, &Result::engine) > 0;
  };

  std::string doubt;
  if (saved.engine == Engine::gpu && !ran(Engine::gpu)) {
    doubt = fmt::format("only a GPU ({}) has shown this failure; replay it on one", saved.device);
  } else if (unchanged && (saved.engine == Engine::gpu || !ran(Engine::sim))) {
    doubt = "the failure did not recur, but the code is unchanged; raise --repeat";
  }
  for (Result& result : results) {
    if (doubt.empty() || result.verdict != Verdict::pass) continue;
    result.verdict = Verdict::inconclusive;
    result.reason = doubt;
  }
}

std::vector<Result> replay_one(const SavedCase& saved, const engine::Target& target,
                               const engine::Options& options, engine::GpuPool& gpus) {
  std::vector<Result> results =
      pipeline::run_on_engines(target, options, gpus, [&](const pipeline::KernelRun& kernel) {
        run_saved_case(kernel, saved, options);
      }).results;
  if (saved.kept.empty()) doubt_quiet_runs(results, saved.example, target);
  for (Result& result : results) {
    result.coverage.classes.clear();
    for (Finding& finding : result.findings) finding.case_file = saved.file;
  }
  return results;
}

}  // namespace

void rerun(const pipeline::KernelRun& kernel, const Counterexample& saved,
           const engine::Options& options) {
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
              const engine::Options& options) {
  Report report{.seed = options.seed};
  const std::vector<SavedCase> cases = read_cases(places, root, options, report);
  if (cases.empty()) return report;

  engine::GpuPool gpus(options, report);
  std::vector<probe::Request> requests;
  std::vector<const SavedCase*> case_of_request;
  for (const SavedCase& saved : cases) {
    for (const Arch& arch : saved.example.subject.archs) {
      requests.push_back({saved.example.subject, arch});
      case_of_request.push_back(&saved);
    }
  }
  const std::vector<engine::Target> targets = engine::targets_of(
      requests, engine::make_compiler(options).compile(requests, probe::Purpose::campaign));
  pipeline::note_targets_left_out(targets, options, gpus, report);

  engine::Progress progress(options, "replaying", targets.size());
  std::vector<std::vector<Result>> results(targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    results[index] = replay_one(*case_of_request[index], targets[index], options, gpus);
    progress.advance(1);
  });
  for (std::vector<Result>& some : results)
    std::ranges::move(some, std::back_inserter(report.results));
  return report;
}

}  // namespace atomcheck::replay
