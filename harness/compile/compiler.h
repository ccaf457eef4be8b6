// Compiles subjects, unedited, inside a generated probe kernel.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "probe/probe.h"
#include "support/parallel.h"

namespace atomcheck::compile {

struct Settings {
  std::filesystem::path nvcc;      // empty to look for one
  std::filesystem::path ccbin;     // empty for that nvcc's own host compiler
  std::filesystem::path prebuilt;  // read probes from here, and never run a compiler
  unsigned jobs = 1;
};

using OnCompiled = std::function<void(std::size_t request, probe::Probe)>;

class Compiler {
 public:
  // Throws UserError for a bad --nvcc, --ccbin or --prebuilt. Other members throw it if they need
  // an nvcc and there is none.
  explicit Compiler(Settings settings);
  Compiler(Compiler&&) noexcept;
  ~Compiler();

  // "nvcc 12.9.86 (/path/to/nvcc)", or the prebuilt folder.
  std::string describe() const;
  bool can_target(const Arch& arch) const;

  // One probe for each request. Subjects with the same header and flags share a compile.
  std::vector<probe::Probe> compile(std::span<const probe::Request> requests,
                                    probe::Purpose purpose) const;

  // The same, but hands each probe on as soon as its batch is compiled, on one of the workers.
  void compile_each(std::span<const probe::Request> requests, probe::Purpose purpose,
                    Workers& workers, const OnCompiled& on_compiled) const;

  // Also stores the probes, failures included, where Settings::prebuilt will find them.
  std::vector<probe::Probe> compile_into(const std::filesystem::path& prebuilt,
                                         std::span<const probe::Request> requests) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace atomcheck::compile
