// A probe: the small kernel that calls a subject, compiled to PTX for one target.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"
#include "model/report.h"
#include "model/subject.h"

namespace atomcheck::probe {

// A campaign's entries follow launch/abi.h. A proof's entries make one call, and take
// (T* base, int index, int count, u64 value, u64 expected, u64* returned); in shared memory they
// ignore `base`, and take a byte offset into the shared window as a seventh, u32, parameter.
// A sweep's entries follow launch/sweep_abi.h.
enum class Purpose : std::uint8_t { campaign, proof, sweep };

struct Request {
  Subject subject;
  Arch arch;
};

struct Kernel {
  Space space = Space::global;
  std::string entry;
  std::string ptx;               // a module with this entry alone
  bool discards_result = false;  // it is the call as nvcc compiles it when the result is unused
};

struct Probe {
  std::string error;  // why it does not compile, and the way out; nothing else is set then
  bool code_is_rejected = false;  // the error is in the code, not in a flag, a file or a tool
  Semantics semantics;            // the subject's, with a void result detected
  // One for each of the subject's spaces; then as many again that discard the result, if nvcc
  // leaves out or changes an atomic when it may do that.
  std::vector<Kernel> kernels;
  std::string ptx_hash;  // the same for the same code, wherever and with whatever compiled
  std::vector<TestedInstruction> tested;
  std::vector<std::string> warnings;
  std::vector<std::string> toolchain_directories;  // source under these is not the user's
};

// What the kernel's calls are held to.
inline Semantics semantics_of(const Probe& probe, const Kernel& kernel) {
  Semantics semantics = probe.semantics;
  if (kernel.discards_result) semantics.returns = Returns::none;
  return semantics;
}

// "file:line" of the innermost frame that is the user's.
std::string source_of(const Probe& probe, const ir::Origin& origin);

}  // namespace atomcheck::probe
