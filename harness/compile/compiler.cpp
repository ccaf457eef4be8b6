#include "compile/compiler.h"

#include <fmt/format.h>

#include <mutex>
#include <optional>

#include "compile/prebuilt.h"
#include "compile/schedule.h"
#include "compile/toolchain.h"
#include "probe/linking.h"
#include "support/error.h"

namespace atomcheck::compile {

struct Compiler::State {
  // Found at first use, since PTX subjects need none.
  const Toolchain& tools() {
    const std::scoped_lock lock(mutex);
    if (!found_tools) found_tools = find_toolchain(settings);
    return *found_tools;
  }

  bool is_prebuilt() const { return !settings.prebuilt.empty(); }

  void build(std::span<const probe::Request> requests, probe::Purpose purpose, Workers& workers,
             const std::function<void(std::size_t request, Compiled)>& on_compiled) {
    std::vector<std::size_t> to_link;
    std::vector<std::size_t> to_compile;
    std::vector<probe::Request> sources;
    for (std::size_t index = 0; index < requests.size(); ++index) {
      const bool is_ptx = is_ptx_file(requests[index].subject.header);
      (is_ptx ? to_link : to_compile).push_back(index);
      if (!is_ptx) sources.push_back(requests[index]);
    }
    if (!sources.empty()) {
      compile_all(
          tools(), settings.jobs, workers, sources, purpose,
          [&](std::size_t at, Compiled done) { on_compiled(to_compile[at], std::move(done)); });
    }
    workers.for_each(to_link.size(), [&](std::size_t at) {
      const Subject& subject = requests[to_link[at]].subject;
      on_compiled(to_link[at],
                  {.probe = probe::link_probe(subject, purpose), .files = {subject.header}});
    });
  }

  Settings settings;
  std::mutex mutex;
  std::optional<Toolchain> found_tools;
};

Compiler::Compiler(Settings settings) : state_(std::make_unique<State>()) {
  state_->settings = std::move(settings);
  const std::filesystem::path& prebuilt = state_->settings.prebuilt;
  std::error_code ignored;
  if (!prebuilt.empty() && !std::filesystem::is_directory(prebuilt, ignored)) {
    throw UserError(fmt::format("there is no folder {}; give --prebuilt one of compiled probes",
                                prebuilt.string()));
  }
  const bool names_tools = !state_->settings.nvcc.empty() || !state_->settings.ccbin.empty();
  if (prebuilt.empty() && names_tools) state_->tools();
}

Compiler::Compiler(Compiler&&) noexcept = default;
Compiler::~Compiler() = default;

std::string Compiler::describe() const {
  if (state_->is_prebuilt())
    return fmt::format("prebuilt probes ({})", state_->settings.prebuilt.string());
  return fmt::format("nvcc {} ({})", state_->tools().version, state_->tools().nvcc.string());
}

bool Compiler::can_target(const Arch& arch) const {
  if (state_->is_prebuilt()) return has_prebuilt(state_->settings.prebuilt, arch);
  return state_->tools().targets.contains(arch.number);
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
  if (!state_->is_prebuilt()) {
    state_->build(requests, purpose, workers, [&](std::size_t index, Compiled done) {
      on_compiled(index, std::move(done.probe));
    });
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
  if (state_->is_prebuilt()) throw UserError("storing probes needs a compiler; drop --prebuilt");
  std::vector<Compiled> results(requests.size());
  Workers workers(state_->settings.jobs);
  state_->build(requests, probe::Purpose::campaign, workers,
                [&](std::size_t index, Compiled done) { results[index] = std::move(done); });
  store_prebuilt(prebuilt, requests, results);

  std::vector<probe::Probe> probes;
  probes.reserve(results.size());
  for (Compiled& result : results) probes.push_back(std::move(result.probe));
  return probes;
}

}  // namespace atomcheck::compile
