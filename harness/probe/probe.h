// A probe: the small kernel that calls a subject, compiled to PTX for one target.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "ir/program.h"
#include "manifest/cell_types.h"
#include "model/report.h"
#include "model/subject.h"

namespace atomcheck::probe {

// A campaign's entries follow launch/abi.h. A proof has those, and entries that make one call and
// take (T* base, i64 index, i64 count, u64 value, u64 expected, u64* returned, u32 offset, u64
// value_high, u64 expected_high); in shared memory `offset` into the shared window stands in for
// `base`. A sweep's entries follow launch/sweep_abi.h. For `types` see type_marks.h.
enum class Purpose : std::uint8_t { campaign, proof, sweep, types };

// As AtomcheckResultKind in values.cuh.
enum class ResultKind : std::uint8_t { value, nothing, boolean };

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
  // One for each of the subject's spaces; then one that discards the result, if nvcc leaves out
  // some of the call's effects when it may do that.
  std::vector<Kernel> kernels;
  std::vector<Kernel> single_calls;  // for a proof: one for each kernel, which makes just one call
  Kernel reference;                  // of Op::reference; its entry follows ir/function.h
  ResultKind result_kind = ResultKind::value;
  manifest::FoundTypes found_types;  // those of the subject's that the compiler had to be asked for
  std::string ptx_hash;  // the same for the same code, wherever and with whatever compiled
  std::vector<TestedInstruction> tested;
  std::vector<std::string> warnings;
  std::vector<std::string> toolchain_directories;  // source under these is not the user's
};

// Probes that are compiled already, by their subjects' calls.
using ProbeKey = std::tuple<std::filesystem::path, std::vector<std::string>,
                            std::vector<std::string>, std::string, std::string, Format, Arch>;
using KnownProbes = std::map<ProbeKey, Probe>;

inline ProbeKey key_of(const Subject& subject, const Arch& arch) {
  return {subject.header, subject.includes,         subject.flags, subject.call,
          subject.type,   subject.semantics.format, arch};
}

// What the kernel's calls are held to.
inline Semantics semantics_of(const Probe& probe, const Kernel& kernel) {
  Semantics semantics = probe.semantics;
  if (kernel.discards_result) semantics.returns = Returns::none;
  return semantics;
}

inline constexpr std::string_view wide_index_comment = "// atomcheck passes a wide index";
inline constexpr std::string_view no_atomic_warning =
    "the call compiles to no atomic instruction at all";

// Whether {index} and {count} have 64 bits, which they do if the call's parameters have.
bool passes_wide_index(const Kernel& kernel);

// "file:line" of the innermost frame that is the user's.
std::string source_of(const Probe& probe, const ir::Origin& origin);

}  // namespace atomcheck::probe
