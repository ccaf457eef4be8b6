#include "scan/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "scan/type_text.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using clang::Cursor;
using CursorKind = clang::Kind;

std::vector<Cursor> children_of_kind(const Cursor& parent, CursorKind kind) {
  std::vector<Cursor> children = parent.children();
  std::erase_if(children, [&](const Cursor& child) { return child.kind != kind; });
  return children;
}

bool has_name(const Cursor& cursor) {
  const std::string name = cursor.name();
  return !name.empty() && !contains(name, "(");
}

// The namespaces and classes around a declaration, outermost first.
std::vector<Cursor> scopes_around(const Cursor& cursor) {
  std::vector<Cursor> scopes;
  for (Cursor outer = cursor.parent();; outer = outer.parent()) {
    if (is_class(outer) || outer.kind == CursorKind::name_space) {
      if (has_name(outer)) scopes.insert(scopes.begin(), outer);
    } else if (outer.kind != CursorKind::linkage && outer.kind != CursorKind::unexposed) {
      return scopes;
    }
  }
}

Constants constants_of(const clang::Type& type) {
  const clang::Type plain = type.canonical().target();
  const std::string name = passed_type(type_text(plain)).target;
  if (name == "bool") return {{0, "false"}, {1, "true"}};
  Constants constants;
  const Cursor declaration = plain.declaration();
  if (declaration.kind != CursorKind::enumeration) return constants;
  for (const Cursor& value : children_of_kind(declaration, CursorKind::enumerator)) {
    constants.emplace(value.enumerator_value(), name + "::" + value.name());
  }
  return constants;
}

bool is_tag_type(const clang::Type& type) {
  const Cursor declaration = type.canonical().target().declaration();
  return is_class(declaration) && declaration.kind != CursorKind::class_template &&
         !contains(type_text(type), "<") &&
         children_of_kind(declaration, CursorKind::field).empty();
}

Receiver receiver_of(const Cursor& owner) {
  const auto passing_of = [](const Cursor& cursor) {
    const PassedType type = passed_type(type_text(cursor.type()));
    const bool is_copy = without_template_arguments(type.target).ends_with(cursor.parent().name());
    return type.is_writable() && !is_copy ? type.passing : Passing::value;
  };
  const std::vector<Cursor> fields = children_of_kind(owner, CursorKind::field);
  Receiver receiver = Receiver::plain;
  for (const Cursor& constructor : children_of_kind(owner, CursorKind::constructor)) {
    const std::vector<Cursor> taken = children_of_kind(constructor, CursorKind::parameter);
    if (taken.empty() || taken.size() > 2 || constructor.is_hidden_member()) continue;
    const Passing first = passing_of(taken.front());
    if (first == Passing::pointer && taken.size() == 1) return Receiver::from_pointer;
    if (first == Passing::reference && taken.size() == 1) return Receiver::from_reference;
    if (first == Passing::pointer) receiver = Receiver::from_array;
  }
  if (receiver != Receiver::plain || fields.empty()) return receiver;
  if (passing_of(fields.front()) == Passing::pointer) return Receiver::aggregate;
  return fields.size() == 1 ? Receiver::cell : Receiver::plain;
}

class SignatureReader {
 public:
  explicit SignatureReader(std::string_view text) : text_(text) {}

  Function read(const Cursor& cursor) && {
    function_.name = cursor.name();
    function_.is_hidden = cursor.is_hidden_member();
    for (const Cursor& scope : scopes_around(cursor)) enter(scope);
    function_.class_parameters = function_.template_parameters.size();
    if (cursor.kind == CursorKind::function_template) add_template_parameters(cursor);
    if (cursor.kind == CursorKind::function) add_stated_arguments(cursor);

    for (const Cursor& parameter : children_of_kind(cursor, CursorKind::parameter)) {
      function_.parameters.push_back({.name = parameter.name(),
                                      .type = numbered_type(parameter.type()),
                                      .written = parameter.type().spelling(),
                                      .has_default = has_default(parameter),
                                      .is_tag = is_tag_type(parameter.type()),
                                      .constants = constants_of(parameter.type())});
    }
    function_.result = numbered_type(cursor.result_type());
    if (is_class(cursor.parent())) {
      function_.class_name = cursor.parent().name();
      if (!cursor.is_static_member()) function_.receiver = receiver_of(cursor.parent());
    }
    return std::move(function_);
  }

 private:
  std::string_view source_of(const Cursor& cursor) const {
    const std::uint32_t start = cursor.start().offset;
    return text_.substr(start, std::max(cursor.end().offset, start) - start);
  }

  // A pack counts too, as it may be left out.
  bool has_default(const Cursor& parameter) const {
    const std::string_view source = source_of(parameter);
    return contains(source, "=") || contains(source, "...");
  }

  void enter(const Cursor& scope) {
    function_.is_hidden = function_.is_hidden || scope.is_hidden_member();
    const std::size_t first = function_.template_parameters.size();
    std::string name = scope.name();
    if (scope.kind == CursorKind::class_template) {
      add_template_parameters(scope);
      std::vector<std::string> arguments;
      for (std::size_t at = first; at < function_.template_parameters.size(); ++at) {
        const bool may_go = at > first && function_.template_parameters[at].has_default;
        if (may_go) break;
        arguments.push_back(fmt::format("${}", at));
      }
      name += fmt::format("<{}>", fmt::join(arguments, ", "));
    } else if (scope.kind == CursorKind::partial_specialization) {
      add_template_parameters(scope);
      name = last_part(numbered(type_text(scope.type())), name);
    } else if (is_class(scope)) {
      name = last_part(type_text(scope.type()), name);
    }
    function_.scope += name + "::";
  }

  // "Name<int>" of "ns::Name<int>".
  static std::string last_part(const std::string& type, const std::string& name) {
    const std::size_t at = type.find(name + '<');
    return at == std::string::npos ? name : type.substr(at);
  }

  void add_template_parameters(const Cursor& owner) {
    std::size_t index = 0;
    for (const Cursor& child : owner.children()) {
      if (child.kind < CursorKind::type_parameter || child.kind > CursorKind::template_parameter) {
        continue;
      }
      TemplateParameter parameter{.name = child.name(), .has_default = has_default(child)};
      if (child.kind == CursorKind::template_parameter) parameter.sort = Sort::other;
      if (child.kind == CursorKind::value_parameter) {
        parameter.sort = Sort::value;
        parameter.constants = constants_of(child.type());
      }
      canonical_names_.push_back(fmt::format("type_parameter_{}_{}", depth_, index++));
      function_.template_parameters.push_back(std::move(parameter));
    }
    ++depth_;
  }

  // An explicit specialization is reached by its arguments, unless the parameters imply them.
  void add_stated_arguments(const Cursor& cursor) {
    const int count = cursor.template_argument_count();
    if (count <= 0) return;
    const Function primary = SignatureReader(text_).read(cursor.primary_template());
    for (unsigned at = 0; at < std::min<std::size_t>(count, stated_argument_count(primary)); ++at) {
      const TemplateParameter& parameter = primary.template_parameters[at];
      if (parameter.sort != Sort::value) {
        function_.arguments.push_back(type_text(cursor.type_argument(at)));
        continue;
      }
      const std::int64_t value = cursor.value_argument(at);
      const auto named = parameter.constants.find(value);
      function_.arguments.push_back(named == parameter.constants.end() ? std::to_string(value)
                                                                       : named->second);
    }
  }

  std::string numbered(std::string type) const {
    for (std::size_t at = type.find("type-parameter-"); at != std::string::npos;
         at = type.find("type-parameter-", at)) {
      for (int dash = 0; dash < 3; ++dash) type[type.find('-', at)] = '_';
    }
    return map_words(type, [&](std::string_view word) {
      for (std::size_t at = 0; at < canonical_names_.size(); ++at) {
        const TemplateParameter& parameter = function_.template_parameters[at];
        const bool is_value = parameter.sort == Sort::value;
        if (word == canonical_names_[at] || (is_value && word == parameter.name)) {
          return fmt::format("${}", at);
        }
      }
      return std::string(word);
    });
  }

  // Older versions print a dependent specialization without its namespaces.
  std::string numbered_type(const clang::Type& type) const {
    std::string text = numbered(type_text(type));
    const Cursor declaration = type.canonical().target().declaration();
    const std::string head = declaration.name() + '<';
    if (declaration.kind != CursorKind::class_template || contains(text, "::" + head)) return text;
    std::string scope;
    for (const Cursor& outer : scopes_around(declaration)) scope += outer.name() + "::";
    return boost::replace_all_copy(text, head, scope + head);
  }

  std::string_view text_;
  Function function_;
  std::vector<std::string> canonical_names_;  // of the template parameters
  unsigned depth_ = 0;
};

}  // namespace

bool is_class(const Cursor& cursor) {
  using enum clang::Kind;
  return cursor.kind == structure || cursor.kind == union_type || cursor.kind == class_type ||
         cursor.kind == class_template || cursor.kind == partial_specialization;
}

std::string type_text(const clang::Type& type) {
  return boost::replace_all_copy(type.canonical().spelling(), "(anonymous namespace)::", "");
}

Function signature_at(const Cursor& cursor, std::string_view text) {
  return SignatureReader(text).read(cursor);
}

}  // namespace atomcheck::scan
