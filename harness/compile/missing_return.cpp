#include "compile/missing_return.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "codec/call_text.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

std::string without_literals(std::string_view line) {
  std::string code;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool separates_digits = at > 0 && is_identifier_letter(line[at - 1]);
    if (quote != 0) {
      if (letter == '\\') ++at;
      if (letter == quote) quote = 0;
    } else if (letter == '"' || (letter == '\'' && !separates_digits)) {
      quote = letter;
    } else {
      code += letter;
    }
  }
  return code;
}

// What the compiler saw of a file's first lines, with its line breaks where the file has them.
std::string code_up_to(std::string_view preprocessed, const std::string& file, std::uint32_t last) {
  std::vector<std::string> lines(last + 1);
  std::string current;
  std::size_t number = 0;
  for (const std::string_view line : lines_of(preprocessed)) {
    if (line.starts_with("# ")) {
      std::istringstream(std::string(line.substr(2))) >> number >> std::quoted(current);
      continue;
    }
    if (number <= last && current == file && !line.starts_with('#')) {
      lines[number] += without_literals(line);
    }
    ++number;
  }
  std::string code;
  for (const std::string& line : lines) code += line + '\n';
  return code;
}

// Where the bracket at `closing` was opened, or 0.
std::size_t opening_bracket(std::string_view code, std::size_t closing) {
  int depth = 0;
  for (std::size_t at = closing; at > 0; --at) {
    if (code[at] == '}' || code[at] == ')') ++depth;
    if ((code[at] == '{' || code[at] == '(') && --depth == 0) return at;
  }
  return 0;
}

bool ends_deliberately(std::string_view body) {
  body = trim(body.substr(0, body.find_last_not_of("; \t\n") + 1));
  if (body.empty()) return false;
  // Steps back over the last statement's brackets, to the end of the one before it.
  std::size_t start = body.size() - 1;
  if (body[start] == '}') start = opening_bracket(body, start);
  while (start > 0 && !contains(";{}", body.substr(start - 1, 1))) {
    --start;
    if (body[start] == ')') start = opening_bracket(body, start);
  }
  const std::string_view last = body.substr(start);
  const std::vector<std::string_view> words = words_in(last);
  if (words.empty()) return false;
  const bool asserts_false = contains(last, "__assert_fail") && !last.ends_with('}') &&
                             std::ranges::any_of(words, [](auto word) { return word == "false"; });
  return words[0] == "switch" || words[0] == "__trap" || asserts_false;
}

// "f" for "ns::f<T>(T *) [with T=int]".
std::string bare_name(const std::string& function) {
  const std::string name = codec::callee_of(function.substr(0, function.find(" [")) + '(');
  return name.substr(name.rfind(':') + 1);
}

// Where the function opens that ends, or has a bare "return;", on the last line of `code`.
std::size_t start_of_function(std::string_view code, const std::string& function, bool at_end) {
  const std::size_t found = at_end ? code.rfind('}') : code.rfind(bare_name(function) + '(');
  if (found == std::string_view::npos) return code.size() - 1;
  return at_end ? opening_bracket(code, found) : found;
}

}  // namespace

bool MissingReturn::is_used(std::span<const ir::Program> programs, std::string_view call) const {
  const std::string name = '/' + std::filesystem::path(file).filename().string();
  bool file_has_code = false;
  for (const ir::Program& program : programs) {
    for (const ir::Origin& origin : program.origins) {
      for (const ir::SourceLine& frame : origin.frames) {
        if (frame.line == 0 || !frame.file.ends_with(name)) continue;
        if (frame.line >= first_line && frame.line <= last_line) return true;
        file_has_code = true;
      }
    }
  }
  // The optimiser may have left no line of it. Code from elsewhere in its file is another overload.
  return !file_has_code && std::ranges::count(words_in(call), bare_name(function)) > 0;
}

std::string MissingReturn::describe() const {
  return fmt::format("{}:{}: missing return value in {}, which is not void", file, last_line,
                     function);
}

std::vector<MissingReturn> missing_returns(std::span<const Diagnostic> diagnostics,
                                           std::string_view preprocessed) {
  std::vector<MissingReturn> found;
  for (const Diagnostic& warning : diagnostics) {
    const bool at_end = contains(warning.message, "missing return statement");
    if (!at_end && !contains(warning.message, "should return a value")) continue;
    MissingReturn missing{first_quoted(warning.message), warning.file, warning.line, warning.line};
    const std::string code = code_up_to(preprocessed, warning.file, warning.line);
    const std::size_t start = start_of_function(code, missing.function, at_end);
    const std::string_view before = std::string_view(code).substr(0, start);
    const std::string_view body = std::string_view(code).substr(start, code.rfind('}') - start);
    missing.first_line = static_cast<std::uint32_t>(std::ranges::count(before, '\n'));
    missing.looks_unreachable = at_end && ends_deliberately(body);
    found.push_back(std::move(missing));
  }
  return found;
}

}  // namespace atomcheck::compile
