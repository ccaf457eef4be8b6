// Compiles subjects, unedited, inside a generated probe kernel.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/program.h"
#include "model/report.h"
#include "model/subject.h"

namespace atomcheck::subject {

// A campaign's entries follow launch/abi.h. A proof's entries make one call, and take
// (T* base, int index, int count, u64 value, u64 expected, u64* returned); in shared memory they
// ignore `base`, and take a byte offset into the shared window as a seventh, u32, parameter.
// A sweep's entries follow launch/sweep_abi.h.
enum class Purpose : std::uint8_t { campaign, proof, sweep };

struct Settings {
  std::filesystem::path nvcc;      // empty for the one that atomcheck was built with
  std::filesystem::path ccbin;     // empty for that nvcc's own host compiler
  std::filesystem::path prebuilt;  // read probes from here, and never run a compiler
  unsigned jobs = 1;
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

struct Request {
  Subject subject;
  Arch arch;
};

struct Kernel {
  Space space = Space::global;
  std::string entry;
  std::string ptx;  // a module with this entry alone
};

struct Probe {
  std::string error;    // why it does not compile, and the way out; nothing else is set then
  Semantics semantics;  // the subject's, with a void result detected
  std::vector<Kernel> kernels;  // one for each of the subject's spaces
  std::string ptx_hash;         // the same for the same code, wherever and with whatever compiled
  std::vector<TestedInstruction> tested;
  std::vector<std::string> warnings;
  std::vector<std::string> toolchain_directories;  // source under these is not the user's
};

// "file:line" of the innermost frame that is the user's.
std::string source_of(const Probe& probe, const ir::Origin& origin);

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
  std::vector<Probe> compile(std::span<const Request> requests, Purpose purpose) const;

  // Also stores the probes, failures included, where Settings::prebuilt will find them.
  std::vector<Probe> compile_into(const std::filesystem::path& prebuilt,
                                  std::span<const Request> requests) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace atomcheck::subject
