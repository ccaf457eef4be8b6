#include "compile/compiler.h"

#include <fmt/format.h>

#include <optional>

#include "compile/prebuilt.h"
#include "compile/schedule.h"
#include "compile/toolchain.h"
#include "support/error.h"

namespace atomcheck::compile {

struct Compiler::State {
  Settings settings;
  std::optional<Toolchain> tools;  // none with a prebuilt folder
};

Compiler::Compiler(Settings settings) : state_(std::make_unique<State>()) {
  std::error_code ignored;
  if (settings.prebuilt.empty()) {
    state_->tools = find_toolchain(settings);
  } else if (!std::filesystem::is_directory(settings.prebuilt, ignored)) {
    throw UserError(fmt::format("there is no folder {}; give --prebuilt one of compiled probes",
                                settings.prebuilt.string()));
  }
  state_->settings = std::move(settings);
}

Compiler::Compiler(Compiler&&) noexcept = default;
Compiler::~Compiler() = default;

std::string Compiler::describe() const {
  if (!state_->tools)
    return fmt::format("prebuilt probes ({})", state_->settings.prebuilt.string());
  return fmt::format("nvcc {} ({})", state_->tools->version, state_->tools->nvcc.string());
}

bool Compiler::can_target(const Arch& arch) const {
  if (!state_->tools) return has_prebuilt(state_->settings.prebuilt, arch);
  return state_->tools->targets.contains(arch.number);
}

std::vector<probe::Probe> Compiler::compile(std::span<const probe::Request> requests,
                                            probe::Purpose purpose) const {
  std::vector<probe::Probe> probes(requests.size());
  Workers workers(state_->settings.jobs);
  compile_each(requests, purpose, workers,
               [&](std::size_t index, probe::Probe probe) { probes[index] = std::move(probe); });
  return probes;
}

void Compiler::compile_each(std::span<const probe::Request> requests, probe::Purpose purpose,
                            Workers& workers, const OnCompiled& on_compiled) const {
  const Settings& settings = state_->settings;
  if (state_->tools) {
    compile_all(
        *state_->tools, settings.jobs, workers, requests, purpose,
        [&](std::size_t index, Compiled done) { on_compiled(index, std::move(done.probe)); });
    return;
  }
  if (purpose != probe::Purpose::campaign) {
    throw UserError("a proof, or a sweep of all 16-bit pairs, needs a compiler; drop --prebuilt");
  }
  std::vector<probe::Probe> probes = load_prebuilt(settings.prebuilt, requests);
  workers.for_each(probes.size(),
                   [&](std::size_t index) { on_compiled(index, std::move(probes[index])); });
}

std::vector<probe::Probe> Compiler::compile_into(const std::filesystem::path& prebuilt,
                                                 std::span<const probe::Request> requests) const {
  if (!state_->tools) throw UserError("storing probes needs a compiler; drop --prebuilt");
  std::vector<Compiled> results(requests.size());
  Workers workers(state_->settings.jobs);
  compile_all(*state_->tools, state_->settings.jobs, workers, requests, probe::Purpose::campaign,
              [&](std::size_t index, Compiled done) { results[index] = std::move(done); });
  store_prebuilt(prebuilt, requests, results);

  std::vector<probe::Probe> probes;
  probes.reserve(results.size());
  for (Compiled& result : results) probes.push_back(std::move(result.probe));
  return probes;
}

}  // namespace atomcheck::compile
