#include "scan/instances.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>

#include "scan/naming.h"
#include "scan/type_text.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using Arguments = std::vector<std::string>;

constexpr auto standard_types = std::to_array<std::string_view>(
    {"int8_t", "uint8_t", "int16_t", "uint16_t", "int", "unsigned int", "int64_t", "uint64_t",
     "long long", "unsigned long long", "float", "double"});
constexpr std::size_t most_guessed_constants = 12;
constexpr unsigned guessed_block_size = 256;

// The debug strings are lists of bytes in decimal.
std::string debug_strings(std::string_view ptx) {
  std::string text;
  for (const std::string_view line : lines_of(ptx)) {
    if (!trim(line).starts_with(".b8 ")) continue;
    for (const std::string_view number : words_in(trim(line).substr(4))) {
      unsigned char letter = 0;
      std::from_chars(number.data(), number.data() + number.size(), letter);
      text += static_cast<char>(letter);
    }
  }
  return text;
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return "";
  // nvcc puts what is local to a file into a namespace of its own.
  const std::string marked = map_words(text.get(), [](std::string_view word) {
    return std::string(word.starts_with("_INTERNAL_") ? "(anonymous namespace)" : word);
  });
  return boost::replace_all_copy(marked, "(anonymous namespace)::", "");
}

// Takes the bracketed list off the end of the text.
std::optional<Arguments> take_last_list(std::string_view& text, char open, char close) {
  if (!text.ends_with(close)) return std::nullopt;
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += (text[at] == close ? 1 : 0) - (text[at] == open ? 1 : 0);
    if (depth > 0) continue;
    Arguments items = list_items(text.substr(at + 1, text.size() - at - 2));
    text = trim(text.substr(0, at));
    return items;
  }
  return std::nullopt;
}

// "float ns::Class<int>::name<float>(float*, float) const"
std::optional<Use> use_named(std::string_view text) {
  text = text.substr(0, text.rfind(')') + 1);
  const std::optional<Arguments> parameters = take_last_list(text, '(', ')');
  if (!parameters) return std::nullopt;
  Use use{.arguments = take_last_list(text, '<', '>').value_or(Arguments()),
          .parameters = *parameters};
  std::size_t start = text.size();
  std::size_t name = std::string_view::npos;
  for (int depth = 0; start > 0 && (depth > 0 || text[start - 1] != ' '); --start) {
    const char letter = text[start - 1];
    depth += (letter == '>' ? 1 : 0) - (letter == '<' ? 1 : 0);
    if (depth == 0 && letter == ':' && name == std::string_view::npos) name = start;
  }
  if (name == std::string_view::npos) name = start;
  use.scope = text.substr(start, name - start);
  use.name = text.substr(name);
  return use;
}

// The demangler writes an enumerator as "(Enum)2".
std::string as_written(const std::string& argument, const TemplateParameter& parameter) {
  if (!argument.starts_with('(')) return argument;
  std::int64_t number = 0;
  const std::string_view digits = std::string_view(argument).substr(argument.rfind(')') + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const auto named = parameter.constants.find(number);
  return named == parameter.constants.end() ? argument : named->second;
}

bool is_block_size(const TemplateParameter& parameter) {
  const std::vector<std::string> words = name_words(parameter.name);
  return parameter.sort == Sort::value && parameter.constants.empty() &&
         std::ranges::any_of(words, [](const std::string& word) {
           return word.starts_with("block") || word == "threads";
         });
}

void note_argument(Instance& instance, const TemplateParameter& parameter,
                   const std::string& argument) {
  if (is_block_size(parameter)) {
    std::from_chars(argument.data(), argument.data() + argument.size(), instance.block_size);
  }
  const bool is_plumbing = parameter.name.empty() || argument == "void" || argument.empty();
  if (!is_plumbing && !format_named(argument)) instance.context.push_back(argument);
}

// The role of the function's parameter that has just this type, or else of the type's own name.
ParameterRole role_of_type(const Function& function, std::size_t position) {
  for (const Parameter& parameter : function.parameters) {
    const PassedType type = passed_type(parameter.type);
    if (!mentions_parameter(type.target, position)) continue;
    const ParameterRole role = role_named(parameter.name);
    if (type.is_writable() && role != ParameterRole::function) return ParameterRole::value;
    if (role != ParameterRole::unknown) return role;
  }
  return role_named(function.template_parameters[position].name);
}

// What to try for one template parameter when the cell's type is `type`.
Arguments choices_for(const Function& function, std::size_t position, const std::string& type) {
  const TemplateParameter& parameter = function.template_parameters[position];
  const bool is_deduced_here = is_deduced(function, position);
  const bool is_stated = mentions_parameter(function.scope, position);
  if (parameter.has_default && !is_deduced_here && !is_stated) return {""};
  if (parameter.sort == Sort::other) return {};
  if (is_block_size(parameter)) return {std::to_string(guessed_block_size)};
  if (parameter.sort == Sort::value) {
    Arguments choices;
    for (const auto& [number, name] : parameter.constants) choices.push_back(name);
    return choices;
  }
  const ParameterRole role = role_of_type(function, position);
  if (role == ParameterRole::function) return {};
  return {role == ParameterRole::index || role == ParameterRole::count ? "int" : type};
}

Instance instance_with(const Function& function, const Arguments& arguments) {
  Instance instance{.function = function, .guess = Guess::type};
  Function& plain = instance.function;
  plain.scope = with_arguments(plain.scope, arguments);
  plain.result = with_arguments(plain.result, arguments);
  for (Parameter& parameter : plain.parameters) {
    parameter.type = with_arguments(parameter.type, arguments);
  }
  for (std::size_t at = 0; at < stated_argument_count(function, false); ++at) {
    plain.arguments.push_back(arguments[function.class_parameters + at]);
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    note_argument(instance, function.template_parameters[at], arguments[at]);
  }
  if (!instance.context.empty()) instance.guess = Guess::argument;
  plain.template_parameters.clear();
  return instance;
}

std::vector<Arguments> all_choices(const Function& function, const std::string& type) {
  std::vector<Arguments> lists{{}};
  for (std::size_t position = 0; position < function.template_parameters.size(); ++position) {
    std::vector<Arguments> longer;
    for (const Arguments& list : lists) {
      for (const std::string& choice : choices_for(function, position, type)) {
        if (longer.size() < most_guessed_constants) longer.emplace_back(list).push_back(choice);
      }
    }
    lists = std::move(longer);
  }
  return lists;
}

}  // namespace

std::set<Use> uses_in(std::string_view ptx) {
  const std::string strings = debug_strings(ptx);
  std::set<std::string_view> symbols;
  for (const std::string_view text : {ptx, std::string_view(strings)}) {
    for (const std::string_view word : words_in(text)) {
      if (word.starts_with("_Z")) symbols.insert(word);
    }
  }
  std::set<Use> uses;
  for (const std::string_view symbol : symbols) {
    if (std::optional<Use> use = use_named(demangled(std::string(symbol)))) uses.insert(*use);
  }
  return uses;
}

std::vector<Instance> used_instances(const Function& function, const std::set<Use>& uses) {
  const std::size_t own_count = function.template_parameters.size() - function.class_parameters;
  std::vector<Instance> instances;
  for (const Use& use : uses) {
    if (without_template_arguments(use.scope) + use.name != qualified_name(function) ||
        use.parameters.size() != function.parameters.size() || use.arguments.size() != own_count) {
      continue;
    }
    Instance& instance = instances.emplace_back(Instance{.function = function});
    Function& plain = instance.function;
    plain.scope = use.scope;
    plain.template_parameters.clear();
    for (std::size_t at = 0; at < use.parameters.size(); ++at) {
      Parameter& parameter = plain.parameters[at];
      const bool is_open = contains(parameter.type, "$");
      if (is_open && !contains(use.parameters[at], ">::")) parameter.type = use.parameters[at];
      const PassedType type = passed_type(parameter.type);
      const bool is_nameable = type.target.find_first_of("{$") == std::string::npos;
      if (is_open && is_nameable && role_named(parameter.name) == ParameterRole::function) {
        parameter.is_tag = !type.target.ends_with(')');
      }
    }
    std::string_view scope = std::string_view(use.scope).substr(0, use.scope.size() - 2);
    for (const std::string& argument : take_last_list(scope, '<', '>').value_or(Arguments())) {
      if (!format_named(argument)) instance.context.push_back(argument);
    }
    Arguments all(function.class_parameters, "auto");
    for (std::size_t at = 0; at < own_count; ++at) {
      const auto& parameter = function.template_parameters[function.class_parameters + at];
      all.push_back(as_written(use.arguments[at], parameter));
      if (at < stated_argument_count(function)) plain.arguments.push_back(all.back());
      note_argument(instance, parameter, all.back());
    }
    plain.result = with_arguments(plain.result, all);
  }
  return instances;
}

std::vector<Instance> guessed_instances(const Function& function,
                                        const std::set<std::string>& number_classes) {
  Arguments types(standard_types.begin(), standard_types.end());
  types.insert(types.end(), number_classes.begin(), number_classes.end());
  std::set<Arguments> seen;
  std::vector<Instance> instances;
  for (const std::string& type : types) {
    for (const Arguments& arguments : all_choices(function, type)) {
      if (seen.insert(arguments).second) instances.push_back(instance_with(function, arguments));
    }
  }
  return instances;
}

}  // namespace atomcheck::scan
