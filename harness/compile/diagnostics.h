// Reads the compilers' messages, and words them with their cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "model/subject.h"

namespace atomcheck::compile {

struct Diagnostic {
  bool is_error = false;
  bool about_setup = false;  // about a flag or a missing file, not about the code
  std::string file;          // empty if it names no place
  std::uint32_t line = 0;
  std::string message;
  std::vector<std::string> details;  // the lines that follow, up to the first note
  std::string text;                  // all of it, notes and instantiations included
};

inline constexpr std::string_view missing_return_advice =
    "; return the old value on every path, or make it void";

std::vector<Diagnostic> parse_diagnostics(std::string_view log);

// The first errors with the user's file:line, then the cause and the way out where they are known.
std::string explain_errors(std::span<const Diagnostic> errors, const Subject& subject,
                           const Arch& arch);

// The same for what ptxas said of the PTX that `program` came from. `sources` has the user's
// file:line for each of its origins.
std::string explain_refusal(std::string_view refusal, const ir::Program& program,
                            std::span<const std::string> sources, const Arch& arch);

// The text between the first two double quotes.
std::string first_quoted(std::string_view text);

}  // namespace atomcheck::compile
