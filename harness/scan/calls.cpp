#include "scan/calls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <optional>

#include "manifest/type_names.h"
#include "scan/reach.h"
#include "scan/type_text.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

constexpr std::size_t most_calls = 12;

// One spelling for the types that are the same on every Linux that CUDA runs on.
std::string usual_spelling(const std::string& type) {
  static const std::map<std::string_view, std::string> spellings{
      {"signed char", "int8_t"},      {"unsigned char", "uint8_t"}, {"short", "int16_t"},
      {"unsigned short", "uint16_t"}, {"long", "int64_t"},          {"unsigned long", "uint64_t"}};
  const auto usual = spellings.find(type);
  return usual == spellings.end() ? type : usual->second;
}

// People keep halves in shorts, under a typedef that says so.
std::optional<Format> format_of(const Parameter& parameter) {
  const std::optional<Format> actual = format_named(passed_type(parameter.type).target);
  const std::optional<Format> written = format_named(passed_type(parameter.written).target);
  const bool is_kept_as_bits = written && actual && is_float(*written) && !is_float(*actual) &&
                               bytes_of(*written) == bytes_of(*actual);
  return is_kept_as_bits ? written : actual;
}

bool is_integer(const Parameter& parameter) {
  const std::optional<Format> format = format_of(parameter);
  return format && !is_float(*format) && format != Format::boolean &&
         !passed_type(parameter.type).is_writable();
}

// Whether every value of a cell gets through an operand of this format unchanged.
bool carries(Format operand, Format cell) {
  if (operand == cell) return true;
  if (lanes_of(operand) > 1 || lanes_of(cell) > 1 || bytes_of(operand) <= bytes_of(cell)) {
    return false;
  }
  return is_float(operand) == is_float(cell) &&
         (facts(operand).is_signed || !facts(cell).is_signed);
}

// libcu++'s atomic<T, scope> or atomic_ref<T, scope>.
struct AtomicClass {
  std::string name;
  std::string value_type;
  bool is_reference = false;
};

std::optional<AtomicClass> atomic_class_of(const Parameter& parameter) {
  const std::string name = passed_type(parameter.type).target;
  const std::size_t open = name.find('<');
  if (!name.starts_with("cuda::") || open == std::string::npos) return std::nullopt;
  const std::string_view head = std::string_view(name).substr(0, open);
  if (!head.ends_with("::atomic") && !head.ends_with("::atomic_ref")) return std::nullopt;
  const std::vector<std::string> arguments =
      list_items(name.substr(open + 1, name.size() - open - 2));
  return AtomicClass{name, arguments.at(0), head.ends_with("_ref")};
}

class CallWriter {
 public:
  explicit CallWriter(const Instance& instance)
      : instance_(instance),
        function_(instance.function),
        parameters_(function_.parameters),
        arguments_(parameters_.size()),
        common_{.meaning = meaning_of(function_, instance.context),
                .guess = instance.guess,
                .block_size = instance.block_size} {}

  std::variant<std::vector<Candidate>, Obstacle> write() && {
    if (function_.is_kernel) return Obstacle{"it is a kernel", "--scenario"};
    if (function_.is_hidden) return Obstacle{"it is not public", "--call"};
    if (std::optional<Obstacle> obstacle = find_cell()) return *obstacle;
    if (std::optional<Obstacle> obstacle = find_operands()) return *obstacle;
    if (std::optional<Obstacle> obstacle = fill_the_rest()) return *obstacle;
    if (cell_ && arguments_[*cell_].front().empty()) arguments_[*cell_] = {cell_argument()};
    common_.result = result_type();
    return all_calls();
  }

 private:
  ParameterRole role_at(std::size_t at) const { return role_named(parameters_[at].name); }

  bool object_holds_cell() const { return function_.receiver > Receiver::plain; }

  std::optional<Obstacle> find_cell() {
    for (std::size_t at = 0; at < parameters_.size() && !cell_; ++at) {
      const bool is_expected = object_holds_cell() && common_.meaning.op == Op::cas;
      const PassedType type = passed_type(parameters_[at].type);
      atomic_class_ = atomic_class_of(parameters_[at]);
      if (atomic_class_ && atomic_class_->is_reference && type.passing == Passing::pointer)
        atomic_class_.reset();
      if (atomic_class_ || (type.is_writable() && !is_expected)) cell_ = at;
    }
    if (!cell_ && !object_holds_cell()) {
      return Obstacle{"it takes no pointer or reference to a cell", "--call"};
    }
    if (cell_) arguments_[*cell_] = {""};
    // Where no parameter has the cell's type, the operand's stands for it.
    const Parameter* typed = cell_ ? &parameters_[*cell_] : nullptr;
    Parameter held;
    if (atomic_class_) {
      held = {.type = atomic_class_->value_type, .written = atomic_class_->value_type};
      typed = &held;
    }
    if (typed == nullptr || passed_type(typed->type).target == "void") {
      common_.guess = std::max(common_.guess, Guess::argument);
      const auto is_operand = [](const Parameter& parameter) {
        return format_of(parameter) && parameter.constants.empty() &&
               role_named(parameter.name) != ParameterRole::index;
      };
      const auto last = std::find_if(parameters_.rbegin(), parameters_.rend(), is_operand);
      if (last == parameters_.rend()) return Obstacle{"it takes no operand", "--call"};
      typed = &*last;
    }
    common_.type = usual_spelling(passed_type(typed->type).target);
    const std::optional<Format> format = format_of(*typed);
    if (!format) {
      return Obstacle{fmt::format("the format of its cell, {}, is not known",
                                  passed_type(typed->written).target),
                      "--format"};
    }
    common_.format = *format;
    return std::nullopt;
  }

  bool may_be_operand(std::size_t at) const {
    const Parameter& parameter = parameters_[at];
    const ParameterRole role = role_at(at);
    if (!arguments_[at].empty() || role == ParameterRole::index || role >= ParameterRole::lane) {
      return false;
    }
    const PassedType type = passed_type(parameter.type);
    const bool is_shared = type.is_writable() || type.passing == Passing::pointer;
    if (is_shared && role != ParameterRole::expected && role != ParameterRole::value) return false;
    // A type that a trait works out is most likely the cell's.
    if (type.target.starts_with("typename ")) return true;
    const std::optional<Format> format = format_of(parameter);
    return format && carries(*format, common_.format);
  }

  std::optional<Obstacle> find_operands() {
    std::vector<std::size_t> fitting;
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      if (may_be_operand(at)) fitting.push_back(at);
    }
    if (fitting.empty()) return no_operand();
    const auto with_role = [&](ParameterRole role) {
      return std::ranges::find_if(fitting, [&](std::size_t at) { return role_at(at) == role; });
    };
    const auto expected = with_role(ParameterRole::expected);
    const bool says_cas = common_.meaning.op == Op::cas;
    common_.compares = fitting.size() > 1 && (says_cas || expected != fitting.end());
    if (common_.compares) {
      const auto compared = expected == fitting.end() ? fitting.begin() : expected;
      if (expected == fitting.end() && !has_built_in_atomic(function_.name)) {
        common_.guess = Guess::argument;
      }
      pass(*compared, "{expected}");
      fitting.erase(compared);
    }
    while (fitting.size() > 1 && parameters_[fitting.back()].has_default) fitting.pop_back();
    const auto named = with_role(ParameterRole::value);
    operand_ = named == fitting.end() ? fitting.back() : *named;
    pass(operand_, "{value}");
    return std::nullopt;
  }

  Obstacle no_operand() const {
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      if (!arguments_[at].empty() || role_at(at) != ParameterRole::value) continue;
      return {fmt::format("its operand is a {}, and its cell a {}", parameters_[at].written,
                          common_.type),
              "--reference and --operand-type"};
    }
    return {"it takes no operand of its cell's type", "--call"};
  }

  void pass(std::size_t at, const std::string& placeholder) {
    const bool by_pointer = passed_type(parameters_[at].type).passing == Passing::pointer;
    // It may be the start of several operands.
    if (by_pointer && !common_.compares) common_.guess = Guess::argument;
    arguments_[at] = {by_pointer ? '&' + placeholder : placeholder};
  }

  bool can_be_indexed() const {
    if (cell_) return passed_type(parameters_[*cell_].type).passing == Passing::pointer;
    return function_.receiver != Receiver::cell && function_.receiver != Receiver::from_reference;
  }

  // What to pass for a parameter that is neither the cell nor an operand; nothing if unknown.
  std::vector<std::string> choices_at(std::size_t at) {
    const Parameter& parameter = parameters_[at];
    const ParameterRole role = role_at(at);
    if (is_integer(parameter)) {
      if (role == ParameterRole::lane) return {"threadIdx.x % 32"};
      if (role == ParameterRole::thread) return {"threadIdx.x"};
      if (indexed_ && (role == ParameterRole::count || at < operand_)) return {"{count}"};
      if (indexed_ || !can_be_indexed() || role == ParameterRole::count) return {};
      if (role != ParameterRole::index) common_.guess = Guess::argument;
      indexed_ = true;
      return {"{index}"};
    }
    if (parameter.is_tag && !passed_type(parameter.type).is_writable()) {
      return {passed_type(parameter.type).target + "()"};
    }
    std::vector<std::string> choices;
    for (const auto& [number, name] : parameter.constants) choices.insert(choices.begin(), name);
    if (!choices.empty()) common_.guess = Guess::argument;
    return choices;
  }

  std::optional<Obstacle> fill_the_rest() {
    while (arguments_.back().empty() && parameters_[arguments_.size() - 1].has_default) {
      arguments_.pop_back();
    }
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      if (arguments_[at].empty()) arguments_[at] = choices_at(at);
      if (!arguments_[at].empty()) continue;
      if (role_at(at) == ParameterRole::function) {
        return Obstacle{"its op is a function that the caller gives", "--call"};
      }
      return Obstacle{fmt::format("it also takes {}",
                                  trim(parameters_[at].written + ' ' + parameters_[at].name)),
                      "--call"};
    }
    return std::nullopt;
  }

  std::string pointer() const { return indexed_ ? "{base}" : "{ptr}"; }

  std::string cell_argument() const {
    if (!atomic_class_) return can_be_indexed() ? pointer() : "*{ptr}";
    if (atomic_class_->is_reference) return atomic_class_->name + "(*{ptr})";
    return fmt::format("{}reinterpret_cast<{}*>({})", can_be_indexed() ? "" : "*",
                       atomic_class_->name, pointer());
  }

  std::string callee() const {
    std::string name = function_.name;
    if (!function_.arguments.empty())
      name += fmt::format("<{}>", fmt::join(function_.arguments, ", "));
    const std::string owner = function_.scope.substr(0, function_.scope.size() - 2);
    const std::string member = name == "operator()" ? "" : '.' + name;
    switch (cell_ ? std::min(function_.receiver, Receiver::plain) : function_.receiver) {
      case Receiver::none: break;
      case Receiver::plain: return fmt::format("{}(){}", owner, member);
      case Receiver::from_pointer: return fmt::format("{}({}){}", owner, pointer(), member);
      case Receiver::from_reference: return fmt::format("{}(*{{ptr}}){}", owner, member);
      case Receiver::from_array:
        return fmt::format("{}({}, {{count}}){}", owner, pointer(), member);
      case Receiver::aggregate: return fmt::format("{}{{ {} }}{}", owner, pointer(), member);
      case Receiver::cell: return fmt::format("reinterpret_cast<{}*>({{ptr}})->{}", owner, name);
    }
    return function_.scope + name;
  }

  ResultType result_type() const {
    const PassedType result = passed_type(function_.result);
    const bool is_open = result.target == "auto" || contains(result.target, "typename ") ||
                         contains(result.target, "decltype") || contains(result.target, "$");
    if (result.passing == Passing::value && is_open) return ResultType::convertible;
    if (result.passing != Passing::value) return ResultType::unrelated;
    if (usual_spelling(result.target) == common_.type) return ResultType::cells;
    if (result.target == "bool") return ResultType::flag;
    return format_named(result.target) ? ResultType::convertible : ResultType::unrelated;
  }

  std::vector<Candidate> all_calls() const {
    struct Partial {
      std::vector<std::string> arguments;
      std::vector<std::string> context;
    };
    std::vector<Partial> calls{{.context = instance_.context}};
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
      std::vector<Partial> longer;
      for (const Partial& call : calls) {
        for (const std::string& choice : arguments_[at]) {
          if (longer.size() == most_calls) break;
          longer.emplace_back(call).arguments.push_back(choice);
          const bool is_telling = arguments_[at].size() > 1 || choice.ends_with("()");
          std::vector<std::string>& context = longer.back().context;
          const std::string word = boost::replace_all_copy(choice, "()", "");
          if (is_telling && std::ranges::count(context, word) == 0) context.push_back(word);
        }
      }
      calls = std::move(longer);
    }
    std::vector<Candidate> candidates;
    for (Partial& call : calls) {
      Candidate& candidate = candidates.emplace_back(common_);
      candidate.call = fmt::format("{}({})", callee(), fmt::join(call.arguments, ", "));
      candidate.meaning = meaning_of(function_, call.context);
      if (atomic_class_ &&
          contains(parameters_[*cell_].written + atomic_class_->name, "scope_block"))
        candidate.meaning.block_scope = true;
      // Such a function keeps floats in an integer's bits.
      if (candidate.meaning.speaks_of_floats && !is_float(common_.format)) {
        candidate.meaning.promise = Promise::modified;
      }
      call.context.insert(call.context.begin(), common_.type);
      candidate.name = fmt::format(
          "{}<{}>", boost::replace_all_copy(qualified_name(function_), "::operator()", ""),
          fmt::join(call.context, ", "));
    }
    return candidates;
  }

  const Instance& instance_;
  const Function& function_;
  const std::vector<Parameter>& parameters_;
  std::vector<std::vector<std::string>> arguments_;  // the choices for each parameter
  Candidate common_;
  std::optional<std::size_t> cell_;          // none if the object holds it
  std::optional<AtomicClass> atomic_class_;  // that the cell is passed as
  std::size_t operand_ = 0;
  bool indexed_ = false;
};

}  // namespace

std::variant<std::vector<Candidate>, Obstacle> candidates_for(const Instance& instance) {
  Instance whole = instance;
  // A specialization's arguments tell it from its siblings, as an instance's do.
  for (const std::string& argument : instance.function.arguments) {
    const bool is_new = std::ranges::count(whole.context, argument) == 0;
    if (is_new && !format_named(argument)) whole.context.push_back(argument);
  }
  return CallWriter(whole).write();
}

}  // namespace atomcheck::scan
