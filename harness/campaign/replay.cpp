#include "campaign/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/engines.h"
#include "campaign/progress.h"
#include "campaign/verdict.h"
#include "codec/case_file.h"
#include "generate/cases.h"
#include "model/names.h"
#include "support/error.h"
#include "support/parallel.h"

namespace atomcheck::campaign {
namespace {

namespace fs = std::filesystem;

constexpr unsigned schedules_per_repeat = 250;

struct SavedCase {
  fs::path file;
  Counterexample example;
};

bool is_case_file(const fs::directory_entry& entry) {
  std::string extension = entry.path().extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return !entry.is_directory() && extension == ".json";
}

std::vector<fs::path> case_files(std::span<const fs::path> places, Report& report) {
  std::vector<fs::path> files;
  for (const fs::path& place : places) {
    if (!fs::is_directory(place)) {
      files.push_back(place);
      continue;
    }
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(place)) {
      if (is_case_file(entry)) found.push_back(entry.path());
    }
    // Beside other places, a note would let their pass stand for this one's too.
    std::vector<std::string>& remarks = places.size() == 1 ? report.notes : report.errors;
    if (found.empty()) remarks.push_back(fmt::format("{} holds no case files", place.string()));
    std::ranges::sort(found);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

std::vector<SavedCase> read_cases(std::span<const fs::path> places, const fs::path& root,
                                  const Options& options, Report& report) {
  std::vector<SavedCase> cases;
  for (const fs::path& file : case_files(places, report)) {
    try {
      SavedCase saved{file, codec::read_case(file, root)};
      Subject& subject = saved.example.subject;
      subject.spaces = {saved.example.input.space};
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

void run_saved_case(const Bench& bench, const Counterexample& saved, const Options& options) {
  // A fix may bring other caveats with it, so the policy is learned anew, off the record.
  Ledger unreported({});
  Examiner learner(bench.runner, bench.simulation, unreported, options.seed);
  learner.keep_cases_as_they_are();
  learner.learn(generate::special_solos(bench.runner.domain(), 0));
  bench.examiner.adopt(learner);
  bench.examiner.keep_cases_as_they_are();

  const bool simulated = bench.runner.engine() == Engine::sim;
  for (const bool stale_loads : {false, true}) {
    if (!simulated || bench.ledger.has_fault()) break;
    bench.examiner.examine(
        saved.input, bench.simulation.replay(saved.input, saved.schedule, stale_loads), false);
  }
  const bool is_small = saved.input.calls.size() <= 64;
  bench.examiner.explore({&saved.input, 1}, options.seed,
                         options.repeat * (simulated && is_small ? schedules_per_repeat : 1));
}

// A race that stays away proves nothing, unless the code has changed and the engine that showed the
// race has run it.
void doubt_quiet_runs(std::vector<Result>& results, const Counterexample& saved,
                      const Target& target) {
  const auto shows_it = [&](const Result& result) {
    return kinds_of(result).contains(saved.violation.kind) || result.verdict == Verdict::fail;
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

std::vector<Result> replay_one(const SavedCase& saved, const Target& target, const Options& options,
                               GpuPool& gpus) {
  std::vector<Result> results = run_on_engines(target, options, gpus, [&](const Bench& bench) {
                                  run_saved_case(bench, saved.example, options);
                                }).results;
  doubt_quiet_runs(results, saved.example, target);
  for (Result& result : results) {
    result.coverage.classes.clear();
    for (Finding& finding : result.findings) finding.case_file = saved.file;
  }
  return results;
}

}  // namespace

Report replay(std::span<const fs::path> places, const fs::path& root, const Options& options) {
  Report report{.seed = options.seed};
  const std::vector<SavedCase> cases = read_cases(places, root, options, report);
  if (cases.empty()) return report;

  GpuPool gpus(options, report);
  std::vector<subject::Request> requests;
  std::vector<const SavedCase*> case_of_request;
  for (const SavedCase& saved : cases) {
    for (const Arch& arch : saved.example.subject.archs) {
      requests.push_back({saved.example.subject, arch});
      case_of_request.push_back(&saved);
    }
  }
  const std::vector<Target> targets =
      targets_of(requests, make_compiler(options).compile(requests, subject::Purpose::campaign));
  note_targets_left_out(targets, options, gpus, report);

  Progress progress(options, "replaying", targets.size());
  std::vector<std::vector<Result>> results(targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    results[index] = replay_one(*case_of_request[index], targets[index], options, gpus);
    progress.advance(1);
  });
  for (std::vector<Result>& some : results)
    std::ranges::move(some, std::back_inserter(report.results));
  return report;
}

}  // namespace atomcheck::campaign
