#include "compile/probe_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/missing_return.h"
#include "probe/inspection.h"
#include "ptx/module.h"

namespace atomcheck::compile {
namespace {

// ptxas refused the batch, which may be for another subject's sake.
std::string own_refusal(const Toolchain& tools, const Arch& arch, const probe::Probe& probe,
                        std::span<const ir::Program> programs) {
  for (std::size_t index = 0; index < programs.size(); ++index) {
    const std::string refusal = assemble(tools, arch, probe.kernels[index].ptx);
    if (refusal.empty()) continue;
    std::vector<std::string> sources;
    for (const ir::Origin& origin : programs[index].origins) {
      sources.push_back(probe::source_of(probe, origin));
    }
    return explain_refusal(refusal, programs[index], sources, arch);
  }
  return "";
}

void check_returns(probe::Probe& probe, std::span<const MissingReturn> missing,
                   std::span<const ir::Program> programs, const Subject& subject) {
  for (const MissingReturn& function : missing) {
    if (!function.is_used(programs, subject.call)) continue;
    const std::string problem = probe::in_users_words(function.describe(), subject);
    if (!function.looks_unreachable && !probe::discards_result(subject)) {
      probe = {.error = problem + std::string(missing_return_advice), .code_is_rejected = true};
      return;
    }
    if (std::ranges::count(probe.warnings, problem) == 0) probe.warnings.push_back(problem);
  }
}

void add_warnings(probe::Probe& probe, std::span<const ir::Program> programs,
                  const Subject& subject, const BuiltBatch& built) {
  for (const std::string& name : built.prelude.renamed) {
    probe.warnings.push_back(
        fmt::format("{} redefines the built-in {}, so it was compiled with that name #defined to "
                    "another; as it stands it does not compile for this target",
                    subject.header.filename().string(), name));
  }
  const std::string doubt = probe::doubt_about_code(probe, programs, subject, built.files);
  if (!doubt.empty()) probe.warnings.push_back(doubt);
  if (!built.build.cache_problem.empty()) probe.warnings.push_back(built.build.cache_problem);
}

// nvcc deletes an asm statement that is not volatile, if nothing reads what it gives.
void add_kernel_with_unused_result(probe::Probe& probe, std::vector<ir::Program>& programs,
                                   const ptx::Module& module, std::size_t position) {
  const std::string entry = probe::unused_result_entry_name(position);
  if (probe.result_kind == probe::ResultKind::nothing ||
      std::ranges::count(module.entries(), entry) == 0) {
    return;
  }
  const ptx::Module alone(module.extract({entry}));
  ir::Program program = alone.lower(entry);
  if (!probe::loses_effects(programs.front(), program)) return;
  probe.kernels.push_back({probe.kernels.front().space, entry, alone.text(), true});
  programs.push_back(std::move(program));
}

}  // namespace

std::vector<Compiled> read_probes(const Toolchain& tools, const BuiltBatch& built,
                                  const std::vector<const Subject*>& subjects, const Arch& arch) {
  const ptx::Module module(built.build.ptx);
  const std::vector<MissingReturn> missing =
      missing_returns(built.diagnostics, built.build.preprocessed);

  const std::vector<std::string> entries = module.entries();
  std::vector<Compiled> results;
  for (const Subject* subject : subjects) {
    const std::size_t position = results.size();
    Compiled& result = results.emplace_back();
    probe::Probe& probe = result.probe;
    probe.result_kind =
        static_cast<probe::ResultKind>(module.initial_value(probe::result_kind_name(position)));
    probe.toolchain_directories = built.files.toolchain_directories;
    for (const Space space : subject->spaces) {
      const std::string entry = probe::entry_name(space, position);
      probe.kernels.push_back({space, entry, module.extract({entry})});
    }
    if (!subject->reference.empty()) {
      const std::string entry = probe::reference_entry_name(position);
      probe.reference = {.entry = entry, .ptx = module.extract({entry})};
    }

    std::vector<ir::Program> programs = probe::programs_of(probe);
    add_kernel_with_unused_result(probe, programs, module, position);
    for (const probe::Kernel& kernel : probe.kernels) {
      const std::string entry = probe::single_call_name(kernel.entry);
      if (std::ranges::count(entries, entry) == 0) continue;
      probe.single_calls.push_back(
          {kernel.space, entry, module.extract({entry}), kernel.discards_result});
    }
    if (!built.build.refusal.empty()) {
      const std::string error = own_refusal(tools, arch, probe, programs);
      if (!error.empty()) probe = {.error = error, .code_is_rejected = true};
    }
    if (probe.error.empty()) probe::describe_probe(probe, programs, *subject);
    if (probe.error.empty()) check_returns(probe, missing, programs, *subject);
    if (probe.error.empty()) add_warnings(probe, programs, *subject, built);
  }
  return results;
}

}  // namespace atomcheck::compile
