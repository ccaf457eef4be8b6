#include "scan/survey.h"

#include <algorithm>
#include <map>

#include "support/parallel.h"
#include "support/stop.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

// What is known so far of one attempt.
struct Progress {
  Subject subject;
  std::map<Arch, probe::Probe> probes;

  bool compiles() const {
    return std::ranges::any_of(probes, [](const auto& it) { return it.second.error.empty(); });
  }
};

void discard_result(Subject& subject) {
  subject.returns_stated = true;
  subject.semantics.returns = Returns::none;
}

// The op does not change the probe, so any will do that takes the same arguments.
Subject subject_for(const Attempt& attempt) {
  const Candidate& candidate = attempt.candidate;
  Subject subject = *attempt.setting;
  subject.name = candidate.name;
  subject.call = candidate.call;
  subject.type = candidate.type;
  subject.semantics = {.format = candidate.format, .op = candidate.compares ? Op::cas : Op::exch};
  const bool is_flag = candidate.result == ResultType::flag;
  if (is_flag && candidate.compares) {
    subject.returns_stated = true;
    subject.semantics.returns = Returns::success;
  } else if (is_flag || candidate.result == ResultType::unrelated) {
    discard_result(subject);
  }
  return subject;
}

// The compiler's own words, without the advice for a command line.
std::string first_lines_of(const std::string& error) {
  const std::vector<std::string_view> lines = lines_of(error);
  if (lines.empty()) return "";
  return std::string(trim(lines[lines.size() > 1 && lines.front().ends_with(':') ? 1 : 0]));
}

class Survey {
 public:
  Survey(std::span<const Attempt> attempts, const compile::Compiler& compiler)
      : attempts_(attempts), compiler_(compiler) {
    for (const Attempt& attempt : attempts) progress_.push_back({subject_for(attempt)});
  }

  std::vector<Surveyed> run(unsigned jobs) && {
    compile_round([](const Attempt& attempt, Progress&) { return attempt.source->archs; });
    // Its result may be what does not compile.
    compile_round([](const Attempt& attempt, Progress& progress) {
      const bool is_certain = attempt.candidate.guess == Guess::none;
      if (!is_certain || progress.subject.returns_stated) return std::vector<Arch>();
      discard_result(progress.subject);
      return attempt.source->archs;
    });
    compile_round([](const Attempt& attempt, Progress& progress) {
      progress.subject = subject_for(attempt);
      const std::optional<Arch>& spare = attempt.source->spare_arch;
      return spare ? std::vector{*spare} : std::vector<Arch>();
    });
    std::vector<Surveyed> results(attempts_.size());
    parallel_for(results.size(), jobs, [&](std::size_t at) {
      throw_if_stopped();
      results[at] = conclude(attempts_[at], progress_[at]);
    });
    return results;
  }

 private:
  // Tries those that do not compile yet, on the targets that `prepare` gives.
  template <typename Prepare>
  void compile_round(Prepare prepare) {
    std::vector<probe::Request> requests;
    std::vector<Progress*> owners;
    for (std::size_t at = 0; at < attempts_.size(); ++at) {
      if (progress_[at].compiles()) continue;
      for (const Arch& arch : prepare(attempts_[at], progress_[at])) {
        if (!attempts_[at].declared->archs.contains(arch)) continue;
        requests.push_back({progress_[at].subject, arch});
        owners.push_back(&progress_[at]);
      }
    }
    std::vector<probe::Probe> probes = compiler_.compile(requests, probe::Purpose::campaign);
    for (std::size_t at = 0; at < probes.size(); ++at) {
      owners[at]->probes[requests[at].arch] = std::move(probes[at]);
    }
  }

  static Surveyed conclude(const Attempt& attempt, const Progress& progress) {
    Surveyed result;
    if (!progress.compiles()) {
      const std::string error =
          progress.probes.empty() ? "" : progress.probes.rbegin()->second.error;
      return {DoesNotCompile{first_lines_of(error)}};
    }
    Candidate candidate = attempt.candidate;
    std::vector<TargetBehaviour> targets;
    bool has_atomic = false;
    for (const auto& [arch, probe] : progress.probes) {
      if (!probe.error.empty()) {
        result.left_out.emplace_back(arch, first_lines_of(probe.error));
        continue;
      }
      if (probe.semantics.returns == Returns::none) candidate.result = ResultType::unrelated;
      has_atomic = has_atomic || !probe.tested.empty();
      const engine::Target target{progress.subject, arch, probe};
      TargetBehaviour& seen = targets.emplace_back(TargetBehaviour{arch});
      for (const probe::Kernel& kernel : probe.kernels) {
        if (kernel.discards_result) continue;
        seen.spaces.push_back(
            behaviour_of(target, kernel, candidate.compares, candidate.block_size));
        result.lines.merge(seen.spaces.back().code.lines);
      }
    }
    const Function& function = attempt.declared->function;
    const auto own = result.lines.lower_bound({function.file, 0});
    const bool is_own = own != result.lines.end() && own->first == function.file;
    if (!has_atomic || (!is_own && !function.template_parameters.empty())) return {};

    const std::variant<Claim, Obstacle> inferred = infer(candidate, targets);
    if (const auto* obstacle = std::get_if<Obstacle>(&inferred)) return {*obstacle};
    const auto& claim = std::get<Claim>(inferred);
    for (const TargetBehaviour& target : targets) {
      if (std::ranges::count(claim.archs, target.arch) > 0) continue;
      result.left_out.emplace_back(target.arch, refusal);
    }
    result.outcome = claiming(progress, claim, *attempt.source);
    // A probe that casts its result, or drops it, suits only a subject that says the same.
    if (progress.subject.returns_stated &&
        progress.subject.semantics.returns != claim.semantics.returns)
      return result;
    for (const Arch& arch : claim.archs)
      result.probes.emplace(probe::key_of(progress.subject, arch), progress.probes.at(arch));
    return result;
  }

  static Subject claiming(const Progress& progress, const Claim& claim, const Source& source) {
    Subject subject = progress.subject;
    subject.semantics = claim.semantics;
    subject.returns_stated = claim.semantics.returns != Returns::old_value;
    subject.spaces = claim.spaces;
    subject.block_size = claim.block_size;
    const bool has_usual_archs = claim.archs == source.archs && !source.obstacle;
    if (!has_usual_archs) subject.archs = claim.archs;
    return subject;
  }

  std::span<const Attempt> attempts_;
  const compile::Compiler& compiler_;
  std::vector<Progress> progress_;
};

}  // namespace

std::vector<Surveyed> survey(std::span<const Attempt> attempts, const compile::Compiler& compiler,
                             unsigned jobs) {
  return Survey(attempts, compiler).run(jobs);
}

}  // namespace atomcheck::scan
