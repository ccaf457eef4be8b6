#include "compile/diagnostics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "compile/compiler.h"
#include "model/names.h"
#include "probe/probe_source.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

constexpr std::size_t errors_shown = 3;

std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// nvcc writes a place as "file(line)", and the preprocessor as "file:line:column".
void set_place(Diagnostic& diagnostic, std::string_view place) {
  std::size_t cut = place.ends_with(')') ? place.rfind('(') : place.rfind(':');
  if (cut == std::string_view::npos) return;
  const std::size_t earlier = place.rfind(':', cut - 1);
  if (place[cut] == ':' && earlier != std::string_view::npos &&
      leading_number(place.substr(earlier + 1)) > 0) {
    cut = earlier;
  }
  diagnostic.file = place.substr(0, cut);
  diagnostic.line = leading_number(place.substr(cut + 1));
}

std::optional<Diagnostic> parse_first_line(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  for (const std::string_view label :
       {": fatal error", ": catastrophic error", ": error", ": Error", ": warning"}) {
    const std::size_t at = line.find(label);
    if (at == std::string_view::npos) continue;
    Diagnostic diagnostic{.is_error = label != ": warning"};
    const std::string_view rest = line.substr(at + label.size());
    diagnostic.message = trim(rest.substr(rest.find(':') + 1));
    set_place(diagnostic, line.substr(0, at));
    return diagnostic;
  }
  const bool placeless = line.starts_with("nvcc fatal") || line.starts_with("nvcc error") ||
                         line.starts_with("error") || line.starts_with("Error");
  if (!placeless) return std::nullopt;
  return Diagnostic{.is_error = true, .message = std::string(line)};
}

bool is_about_setup(std::string_view line) {
  return line.starts_with("nvcc fatal") || contains(line, "No such file") ||
         contains(line, "Permission denied") || contains(line, "unrecognized command");
}

// Built-ins that older targets lack, by two pieces of the message that they cause there.
struct Requirement {
  std::string_view name;
  std::string_view arguments;
  std::string_view feature;
  unsigned target;
};

constexpr auto requirements = std::to_array<Requirement>({
    {"\"atomicCAS\"", "are: (unsigned short *", "a 16-bit atomicCAS", 70},
    {"\"atomicCAS\"", "are: (uint16_t *", "a 16-bit atomicCAS", 70},
    {"\"atomicCAS\"", "are: (std::uint16_t *", "a 16-bit atomicCAS", 70},
    {"\"atomicCAS\"", "are: (ushort *", "a 16-bit atomicCAS", 70},
    {"\"atomicCAS\"", "are: (short *", "a 16-bit atomicCAS, on unsigned short,", 70},
    {"\"atomicAdd\"", "are: (double *", "atomicAdd on double", 60},
    {"\"atomicAdd\"", "half2 *", "atomicAdd on __half2", 60},
    {"\"atomicAdd\"", "half *", "atomicAdd on __half", 70},
    {"\"atomicAdd\"", "bfloat16", "atomicAdd on bfloat16", 80},
    {"\"atomicAdd\"", "are: (float2 *", "atomicAdd on float2", 90},
    {"\"__nanosleep\"", "undefined", "__nanosleep", 70},
    {"\"__match_", "undefined", "a warp match", 70},
    {"\"__reduce_", "undefined", "a warp reduction", 80},
});

std::string needs_target(std::string_view feature, unsigned target) {
  return fmt::format(
      "{0} needs sm_{1} or later; check it with --arch sm_{1}, or add a fallback under "
      "#if __CUDA_ARCH__ < {1}0",
      feature, target);
}

std::string disabled_operators(const std::string& said, const Subject& subject) {
  const bool about_halves = contains(said, "half") || contains(said, "bfloat16");
  const bool about_operators = contains(said, "operator") || contains(said, "conver") ||
                               contains(said, "constructor") || contains(said, "matches");
  std::vector<std::string_view> defines;
  for (const std::string& flag : subject.flags) {
    for (std::string_view word : words_in(flag)) {
      if (word.starts_with("D__")) word.remove_prefix(1);
      if (word.starts_with("__CUDA_NO_")) defines.push_back(word);
    }
  }
  if (!about_halves || !about_operators || defines.empty()) return "";
  return fmt::format(
      "the flags define {}, which turn off half operators and conversions; use intrinsics such as "
      "__hadd and __float2half, or drop those defines",
      fmt::join(defines, ", "));
}

std::string cause_of(const Diagnostic& error, const Subject& subject, const Arch& arch) {
  std::string said = error.message;
  for (const std::string& detail : error.details) {
    if (contains(detail, "types are:")) said += detail;
  }
  said = probe::in_users_words(said, subject);
  for (const Requirement& requirement : requirements) {
    if (arch.number < requirement.target && contains(said, requirement.name) &&
        contains(said, requirement.arguments)) {
      return needs_target(requirement.feature, requirement.target);
    }
  }
  // A typedef may hide the type; then the overload that is missing from the candidates tells.
  if (arch.number < 70 && contains(said, "\"atomicCAS\"") &&
      bytes_of(subject.semantics.format) == 2) {
    return needs_target("a 16-bit atomicCAS", 70);
  }
  if (contains(said, "No such file")) return "check the file's name, or give its folder with -I";
  if (contains(said, "is undefined") || contains(said, "followed by \"::\"")) {
    return "check the spelling and any #if around it; --include puts another header first";
  }
  return disabled_operators(said, subject);
}

std::string error_text(const Diagnostic& error, const Subject& subject) {
  const bool generated = error.file.starts_with(probe::probe_folder);
  std::string text = "\n  ";
  if (generated && probe::position_mentioned(error.text)) {
    text += subject.scenario ? fmt::format("in the scenario {}: ", subject.name)
                             : fmt::format("in {} on {}: ", subject.call, subject.type);
  } else if (!generated && !error.file.empty()) {
    text += fmt::format("{}:{}: ", error.file, error.line);
  }
  text += error.message;
  for (const std::string& detail : error.details) {
    const std::string_view line = trim(detail);
    const bool marks_column = line.find_first_not_of("^~| ") == std::string_view::npos;
    if (marks_column || (generated && !contains(line, "types are:"))) continue;
    text += fmt::format("\n      {:.200}", line);
  }
  return probe::in_users_words(text, subject);
}

std::string cause_of_refusal(std::string_view message) {
  constexpr std::string_view requires_target = " requires .target sm_";
  if (const std::size_t at = message.find(requires_target); at != std::string_view::npos) {
    return needs_target(message.substr(0, at),
                        leading_number(message.substr(at + requires_target.size())));
  }
  if (!contains(message, "Unresolved extern")) return "";
  return "a device function is declared but not defined; add its source with --include";
}

std::string with_cause(const Arch& arch, const std::string& errors, const std::string& cause) {
  return fmt::format("does not compile for {}{}{}:{}", name_of(arch), cause.empty() ? "" : ": ",
                     cause, errors);
}

}  // namespace

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  bool in_details = false;
  for (const std::string_view line : lines_of(log)) {
    if (std::optional<Diagnostic> opened = parse_first_line(line)) {
      opened->about_setup = is_about_setup(line);
      diagnostics.push_back(std::move(*opened));
      in_details = true;
    } else if (diagnostics.empty()) {
      continue;
    } else {
      in_details = in_details && line.starts_with(' ') && !contains(line, "detected during");
      if (in_details) diagnostics.back().details.emplace_back(line);
    }
    diagnostics.back().text.append(line).append("\n");
  }
  return diagnostics;
}

std::string explain_errors(std::span<const Diagnostic> errors, const Subject& subject,
                           const Arch& arch) {
  std::string shown;
  std::string cause;
  for (const Diagnostic& error : errors.first(std::min(errors.size(), errors_shown))) {
    shown += error_text(error, subject);
    if (cause.empty()) cause = cause_of(error, subject, arch);
    // What follows an error in the generated lines is only its echo.
    if (error.file.starts_with(probe::probe_folder)) break;
  }
  return with_cause(arch, shown, cause);
}

// ptxas writes: ptxas FILE, line N; error   : MESSAGE
std::string explain_refusal(std::string_view refusal, const ir::Program& program,
                            std::span<const std::string> sources, const Arch& arch) {
  const std::vector<std::string_view> lines = lines_of(refusal);
  const auto found = std::ranges::find_if(lines, [](std::string_view line) {
    return contains(line, "error") || contains(line, "fatal");
  });
  const std::string_view line = found == lines.end() ? refusal : *found;
  const std::string_view message = trim(line.substr(line.find(':') + 1));

  std::string place;
  constexpr std::string_view line_label = ", line ";
  if (const std::size_t at = line.find(line_label); at != std::string_view::npos) {
    const std::uint32_t ptx_line = leading_number(line.substr(at + line_label.size()));
    const auto origin = std::ranges::find(program.origins, ptx_line, &ir::Origin::ptx_line);
    if (origin != program.origins.end()) place = sources[origin - program.origins.begin()] + ": ";
  }
  return with_cause(arch, fmt::format("\n  {}ptxas: {}", place, message),
                    cause_of_refusal(message));
}

std::string first_quoted(std::string_view text) {
  const std::size_t open = text.find('"');
  if (open == std::string_view::npos) return "";
  text.remove_prefix(open + 1);
  return std::string(text.substr(0, text.find('"')));
}

}  // namespace atomcheck::compile
