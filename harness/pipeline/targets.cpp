#include "pipeline/targets.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::pipeline {
namespace {

std::vector<Arch> default_archs(const compile::Compiler& compiler, Report& report) {
  std::vector<Arch> archs;
  for (const Arch& arch : {Arch{61}, Arch{86}}) {
    if (compiler.can_target(arch)) {
      archs.push_back(arch);
    } else {
      report.notes.push_back(fmt::format("{} is left out: {} cannot target it; CUDA 12.9 can",
                                         name_of(arch), compiler.describe()));
    }
  }
  return archs;
}

// A subject's own list also says what it needs at least.
std::vector<Arch> chosen_archs(const Subject& subject, const Options& options, Report& report) {
  if (options.archs.empty()) return subject.archs;
  std::vector<Arch> archs;
  for (const Arch& arch : options.archs) {
    if (subject.archs.empty() || arch.number >= std::ranges::min(subject.archs).number) {
      archs.push_back(arch);
    } else {
      report.notes.push_back(fmt::format("{} is left out on {}: it lists only later targets",
                                         subject.name, name_of(arch)));
    }
  }
  if (archs.empty()) report.left_out.push_back(subject.name);
  return archs;
}

}  // namespace

compile::Compiler make_compiler(const Options& options) {
  compile::Settings settings = options.compiler;
  settings.jobs = options.jobs;
  return compile::Compiler(std::move(settings));
}

std::vector<probe::Request> requests_for(std::span<const Subject> subjects, const Options& options,
                                         const compile::Compiler& compiler, Report& report) {
  std::optional<std::vector<Arch>> defaults;
  std::vector<probe::Request> requests;
  for (const Subject& subject : subjects) {
    const bool by_default = options.archs.empty() && subject.archs.empty();
    if (by_default && !defaults) defaults = default_archs(compiler, report);
    for (const Arch& arch : by_default ? *defaults : chosen_archs(subject, options, report)) {
      requests.push_back({subject, arch});
    }
  }
  return requests;
}

std::vector<engine::Target> targets_of(std::span<const probe::Request> requests,
                                       std::vector<probe::Probe> probes) {
  std::vector<engine::Target> targets;
  targets.reserve(requests.size());
  for (std::size_t index = 0; index < requests.size(); ++index) {
    targets.push_back({requests[index].subject, requests[index].arch, std::move(probes[index])});
  }
  return targets;
}

}  // namespace atomcheck::pipeline
