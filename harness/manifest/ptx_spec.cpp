#include "manifest/ptx_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <sstream>

#include "manifest/type_names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

constexpr std::size_t most_functions_listed = 30;

// "ns::f" for what nvcc and clang make of `float ns::f(float*, float)`.
std::string unmangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::string whole = boost::core::demangle(name.c_str());
  const std::string head = whole.substr(0, whole.find('('));
  const std::size_t after_result = head.rfind(' ', head.find('<'));
  return head.substr(after_result + 1);
}

std::string types_of(const std::vector<ptx::Parameter>& parameters) {
  std::vector<std::string> types;
  types.reserve(parameters.size());
  for (const ptx::Parameter& it : parameters) {
    types.push_back(it.is_array ? fmt::format("{} bytes", it.bytes) : it.type);
  }
  return fmt::format("{}", fmt::join(types, ", "));
}

std::string line_for(const ptx::Signature& function) {
  std::string line = fmt::format("{}({})", function.name, types_of(function.parameters));
  if (!function.results.empty()) line += " -> " + types_of(function.results);
  if (unmangled(function.name) != function.name) line += ", or " + unmangled(function.name);
  return line;
}

ptx::Signature function_named(const ptx::Module& module, std::string_view name) {
  std::vector<ptx::Signature> found = module.signatures();
  const bool is_exact = std::ranges::count(found, name, &ptx::Signature::name) > 0;
  std::erase_if(found,
                [&](const auto& it) { return (is_exact ? it.name : unmangled(it.name)) != name; });
  if (found.empty()) refuse_ptx_call(module, fmt::format("the file defines no function {}", name));
  if (found.size() > 1) {
    refuse_ptx_call(module, fmt::format("{} has overloads; give one's name in the PTX", name));
  }
  if (found.front().is_kernel) {
    refuse_ptx_call(module,
                    fmt::format("{} is a kernel; compile the atomic as a device function", name));
  }
  return found.front();
}

}  // namespace

ptx::Module read_ptx(const std::filesystem::path& file) {
  try {
    ptx::Module module{std::string(without_bom(read_file(file)))};
    static_cast<void>(module.target());
    if (module.address_bits() == 64) return module;
  } catch (const ptx::SyntaxError& error) {
    throw UserError(fmt::format("{} is not PTX: {}", file.string(), error.what()));
  }
  throw UserError(fmt::format("{} has 32-bit addresses; compile it for 64 bits", file.string()));
}

void refuse_ptx_call(const ptx::Module& module, std::string_view problem) {
  std::vector<std::string> lines;
  for (const ptx::Signature& function : module.signatures()) {
    if (!function.is_kernel) lines.push_back(line_for(function));
  }
  if (lines.empty()) throw UserError(fmt::format("{}. The file has no .func", problem));
  if (const std::size_t count = lines.size(); count > most_functions_listed) {
    lines.resize(most_functions_listed);
    lines.push_back(fmt::format("and {} more", count - most_functions_listed));
  }
  throw UserError(
      fmt::format("{}. The file's functions are:\n  {}", problem, fmt::join(lines, "\n  ")));
}

PtxCall parse_ptx_call(const ptx::Module& module, std::string_view call) {
  call = trim(call);
  const std::size_t open = call.find('(');
  if (open == std::string_view::npos || !call.ends_with(')')) {
    throw UserError(fmt::format("the call '{}' is not like NAME({{ptr}}, {{value}})", call));
  }
  PtxCall parsed{function_named(module, trim(call.substr(0, open)))};
  std::istringstream arguments(std::string(call.substr(open + 1, call.size() - open - 2)));
  for (std::string argument; std::getline(arguments, argument, ',');)
    parsed.arguments.emplace_back(trim(argument));
  if (parsed.arguments.size() != parsed.function.parameters.size()) {
    refuse_ptx_call(
        module, fmt::format("the call {} has {} arguments for {} parameters; map them with --call",
                            call, parsed.arguments.size(), parsed.function.parameters.size()));
  }
  return parsed;
}

SubjectSpec completed_from_ptx(SubjectSpec spec, const std::filesystem::path& base) {
  if (!spec.scenario.empty() || !spec.setup.empty() || !spec.reference.empty()) {
    throw UserError("--scenario, --setup and --reference need C++; a PTX subject takes --op");
  }
  if (!spec.format.empty()) spec.types = {spec.format};
  const auto is_known = [](const std::string& type) { return facts_of_type(type).has_value(); };
  if (spec.format.empty() &&
      (spec.types.empty() || !std::ranges::all_of(split_lists(spec.types), is_known))) {
    throw UserError("PTX does not say what a cell holds; give --format, such as f32");
  }
  spec.flags.clear();
  spec.includes.clear();
  const std::filesystem::path file = base / spec.header;
  std::error_code ignored;
  if (spec.headers == Headers::optional && !std::filesystem::exists(file, ignored)) return spec;

  const ptx::Module module = read_ptx(file);
  spec.archs = {module.target()};
  const std::string& text = spec.function.empty() ? spec.call : spec.function;
  if (text.empty()) refuse_ptx_call(module, "a subject needs --function NAME or --call EXPR");
  if (!spec.spaces.empty() || contains(text.substr(0, text.find('(')), "{")) return spec;
  const ptx::Signature function = function_named(module, trim(text.substr(0, text.find('('))));
  if (const auto space = module.space_of_atomics(function.name)) {
    spec.spaces = {space == ir::Space::global ? "global" : "shared"};
  }
  return spec;
}

}  // namespace atomcheck::manifest
