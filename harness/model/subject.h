// An atomic to be checked: where it is, how to call it, and what it claims.
#pragma once

#include <strings.h>

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/kind.h"
#include "model/semantics.h"

namespace atomcheck {

struct Arch {
  unsigned number = 0;  // 61 for sm_61
  std::string suffix;   // "a" for sm_90a

  auto operator<=>(const Arch&) const = default;
};

// The outcome that a manifest says a subject has.
struct Expectation {
  bool compile_error = false;
  KindSet kinds;  // all must be found; with no fault among them, the subject must pass

  bool operator==(const Expectation&) const = default;
};

// A function that every thread of one launch runs, and that judges itself with `assert`.
struct Scenario {
  std::uint32_t blocks = 1;
  std::uint32_t threads_per_block = 1;
  std::string verify;  // a function that one thread runs afterwards, or nothing

  bool operator==(const Scenario&) const = default;
};

struct Subject {
  std::string name;
  std::filesystem::path header;       // absolute, or a name to look up on the include path
  std::vector<std::string> includes;  // go before the header; absolute, or names to look up
  std::vector<std::string> flags;     // for nvcc, with absolute paths and no targets
  std::string call;                   // a C++ expression with {ptr}, {value} and the like
  std::string type;
  Semantics semantics;
  bool returns_stated = false;  // otherwise a void call makes semantics.returns none
  std::vector<Space> spaces{Space::global, Space::shared};
  std::vector<Arch> archs;  // empty for the default targets
  unsigned block_size = 0;  // the only block size that it works with; 0 for any
  KindSet allow;
  KindSet deny;
  std::optional<Expectation> expect;
  std::map<Arch, Expectation> expect_on;  // outranks `expect`
  std::string setup;                      // a function that one thread runs first, or nothing
  std::optional<Scenario> scenario;       // then `call` is its function's, and there is no cell
  std::string reference;                  // the function that specifies Op::reference
  std::string operand_type;               // empty if the operand is of the cell's type
  // The compiler is still to be asked for these, and the semantics hold a stand-in.
  bool infers_format = false;
  bool infers_operand = false;

  bool operator==(const Subject&) const = default;
};

// Such a file takes the place of a header, and `call` then names one of its `.func`s.
inline bool is_ptx_file(const std::filesystem::path& file) {
  return strcasecmp(file.extension().c_str(), ".ptx") == 0;
}

}  // namespace atomcheck
