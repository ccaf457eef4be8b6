// A parsed PTX file. This is the face of the only module that knows PTX.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace atomcheck::ptx {

// The text is not PTX. The message names the line.
class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The comments with which the probe brackets a call.
inline constexpr std::string_view begin_call_comment = "// atomcheck: begin call";
inline constexpr std::string_view end_call_comment = "// atomcheck: end call";

// A module in which every loop ends by itself. The host sets the u64 variable `deadline_variable`
// to the nanoseconds that a function may run. A thread that is later than that at a backward branch
// leaves the loop, by the loop's own exit where it has one. If it is the first of its block, it
// also stores 1 + the index of the loop in `expired_variable`[block % expiry_slots], a u32 array.
struct Deadlined {
  std::string text;
  std::vector<ir::Origin> loops;
};

inline constexpr std::string_view deadline_variable = "atomcheck_deadline";
inline constexpr std::string_view expired_variable = "atomcheck_expired";
inline constexpr std::uint32_t expiry_slots = 4096;

// A parameter or a result of a function.
struct Parameter {
  std::string type;  // without the dot: "b32"
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool is_array = false;
  bool is_register = false;
};

struct Signature {
  std::string name;
  bool is_kernel = false;
  std::vector<Parameter> results;
  std::vector<Parameter> parameters;
};

struct Syntax;

// Immutable, and cheap to copy.
class Module {
 public:
  explicit Module(std::string text);

  const std::string& text() const;
  std::vector<std::string> entries() const;

  // Of every function and kernel that has a body.
  std::vector<Signature> signatures() const;

  // "sm_86", as `.target` has it.
  std::string target() const;
  std::uint64_t address_bits() const;

  // The state space that all atomics of the function and its callees name, if there is one.
  std::optional<ir::Space> space_of_atomics(const std::string& function) const;
  bool converts_to_shared(const std::string& function) const;

  // The integer that a global variable starts with. Throws std::out_of_range if there is none.
  std::uint64_t initial_value(std::string_view variable) const;

  ir::Program lower(std::string_view entry) const;

  // The module with only these entries and what they use, and without debug sections.
  std::string extract(const std::vector<std::string>& entries) const;

  Deadlined with_deadline() const;

  // The text under each older `.version` that its target allows, lowest first.
  std::vector<std::string> with_older_versions() const;

 private:
  std::shared_ptr<const Syntax> syntax_;
};

}  // namespace atomcheck::ptx
