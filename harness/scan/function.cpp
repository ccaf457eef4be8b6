#include "scan/function.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "scan/type_text.h"

namespace atomcheck::scan {

bool has_line_among(const Function& function, const SourceLines& lines) {
  const auto line = lines.lower_bound({function.file, function.first_line});
  return line != lines.end() && line->first == function.file && line->second <= function.last_line;
}

std::string qualified_name(const Function& function) {
  return without_template_arguments(function.scope) + function.name;
}

bool is_deduced(const Function& function, std::size_t position) {
  return std::ranges::any_of(function.parameters, [&](const Parameter& parameter) {
    return !parameter.type.starts_with("typename ") && mentions_parameter(parameter.type, position);
  });
}

std::size_t stated_argument_count(const Function& function, bool with_defaults) {
  std::size_t count = 0;
  for (std::size_t at = function.class_parameters; at < function.template_parameters.size(); ++at) {
    const TemplateParameter& parameter = function.template_parameters[at];
    // One without a name is there for SFINAE.
    if (parameter.has_default && (!with_defaults || parameter.name.empty())) continue;
    if (!is_deduced(function, at)) count = at + 1 - function.class_parameters;
  }
  return count;
}

std::string signature_of(const Function& function) {
  std::vector<std::string> types;
  types.reserve(function.parameters.size());
  for (const Parameter& parameter : function.parameters) types.push_back(parameter.type);
  return fmt::format("{} {}{}<{}>({})", function.file, function.scope, function.name,
                     fmt::join(function.arguments, ", "), fmt::join(types, ", "));
}

}  // namespace atomcheck::scan
