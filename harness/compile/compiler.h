// Compiles subjects, unedited, inside a generated probe kernel.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "probe/probe.h"

namespace atomcheck::compile {

struct Settings {
  std::filesystem::path nvcc;      // empty for the one that atomcheck was built with
  std::filesystem::path ccbin;     // empty for that nvcc's own host compiler
  std::filesystem::path prebuilt;  // read probes from here, and never run a compiler
  unsigned jobs = 1;
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

// Whether a Probe::error is about the code itself, and not about a flag, a file or the toolchain.
bool rejects_the_code(std::string_view error);

class Compiler {
 public:
  // Throws UserError if there is neither a working nvcc nor a prebuilt folder.
  explicit Compiler(Settings settings);
  ~Compiler();

  // "nvcc 12.9.86 (/path/to/nvcc)", or the prebuilt folder.
  std::string describe() const;
  bool can_target(const Arch& arch) const;

  // One probe for each request. Subjects with the same header and flags share a compile.
  std::vector<probe::Probe> compile(std::span<const probe::Request> requests,
                                    probe::Purpose purpose) const;

  // Also stores the probes, failures included, where Settings::prebuilt will find them.
  std::vector<probe::Probe> compile_into(const std::filesystem::path& prebuilt,
                                         std::span<const probe::Request> requests) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace atomcheck::compile
