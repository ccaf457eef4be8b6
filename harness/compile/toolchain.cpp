#include "compile/toolchain.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "compile/built_in.h"
#include "compile/installation.h"
#include "model/names.h"
#include "support/error.h"
#include "support/process.h"

namespace atomcheck::compile {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

// Empty if there is none. A bare name is looked up on PATH.
fs::path find_program(const fs::path& name) {
  if (name.has_parent_path()) return is_program(name) ? fs::absolute(name) : fs::path();
  std::istringstream folders(environment_value("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_program(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

// A wheel comes from another machine, so there the nvcc that it was built with is the last resort.
std::vector<fs::path> usual_nvccs() {
  std::vector<fs::path> places{"nvcc"};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const fs::path home = environment_value(variable);
    if (!home.empty()) places.push_back(home / "bin/nvcc");
  }
  const fs::path packages = python_packages();
  if (!packages.empty()) places.push_back(packages / "nvidia/cu13/bin/nvcc");
  places.emplace_back("/usr/local/cuda/bin/nvcc");
  places.emplace(packages.empty() ? places.begin() : places.end(), built_in::nvcc);
  return places;
}

fs::path find_nvcc(const fs::path& chosen) {
  for (const fs::path& place : chosen.empty() ? usual_nvccs() : std::vector{chosen}) {
    if (fs::path found = find_program(place); !found.empty()) return found;
  }
  throw UserError(fmt::format(
      "cannot run {}; {}name a CUDA compiler with --nvcc, or use compiled probes with --prebuilt",
      chosen.empty() ? "nvcc, which is neither on PATH nor under CUDA_HOME" : chosen.string(),
      python_packages().empty() ? "" : "pip install 'atomcheck[nvcc]', "));
}

fs::path find_ccbin(const fs::path& chosen, const fs::path& nvcc) {
  std::error_code ignored;
  if (chosen.empty()) {
    const bool ours = fs::equivalent(nvcc, built_in::nvcc, ignored) && is_program(built_in::ccbin);
    return ours ? built_in::ccbin : "";
  }
  if (fs::is_directory(chosen, ignored)) return fs::absolute(chosen);
  const fs::path found = find_program(chosen);
  if (!found.empty()) return found;
  throw UserError(
      fmt::format("cannot run {}; name a host C++ compiler with --ccbin", chosen.string()));
}

// A link or a wrapper script may stand for nvcc, away from its toolkit.
fs::path find_ptxas(const fs::path& nvcc) {
  for (const fs::path& beside : {fs::canonical(nvcc), nvcc}) {
    if (is_program(beside.parent_path() / "ptxas")) return beside.parent_path() / "ptxas";
  }
  const fs::path found = find_program("ptxas");
  if (!found.empty()) return found;
  throw UserError(
      fmt::format("there is no ptxas beside {}; name a whole CUDA toolkit's nvcc", nvcc.string()));
}

// Takes a few milliseconds, so its answers are not worth caching.
std::string ask(const fs::path& nvcc, const std::string& question, std::string_view marker) {
  const Finished answer = run_process({nvcc, question});
  const std::size_t at = answer.output.find(marker);
  if (answer.exit_code != 0 || at == std::string::npos) {
    throw UserError(fmt::format("{} does not answer {} as nvcc 11 or later does; use --nvcc",
                                nvcc.string(), question));
  }
  return answer.output.substr(at);
}

std::string stamp_of(const fs::path& program) {
  std::error_code ignored;
  return fmt::format("{} {} {}\n", program.string(), fs::file_size(program, ignored),
                     fs::last_write_time(program, ignored).time_since_epoch().count());
}

}  // namespace

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Toolchain find_toolchain(const Settings& settings) {
  Toolchain tools{.nvcc = find_nvcc(settings.nvcc), .ccbin_chosen = !settings.ccbin.empty()};
  tools.ccbin = find_ccbin(settings.ccbin, tools.nvcc);

  const std::string version = ask(tools.nvcc, "--version", ", V");
  std::istringstream(version.substr(3)) >> tools.version;
  std::istringstream targets(ask(tools.nvcc, "--list-gpu-code", "sm_"));
  for (std::string word; targets >> word;) {
    if (word.starts_with("sm_")) tools.targets.insert(parse_arch(word).number);
  }
  tools.ptxas = find_ptxas(tools.nvcc);

  tools.identity = version + stamp_of(tools.nvcc) + stamp_of(tools.ptxas) +
                   stamp_of(tools.ccbin.empty() ? find_program("gcc") : tools.ccbin);
  for (const char* name : {"NVCC_CCBIN", "CUDAFE_FLAGS", "NVVM_FLAGS", "PTXAS_FLAGS"}) {
    tools.identity += environment_value(name) + '\n';
  }
  return tools;
}

}  // namespace atomcheck::compile
