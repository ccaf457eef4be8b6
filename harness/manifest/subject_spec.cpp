#include "manifest/subject_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codec/call_text.h"
#include "manifest/cell_types.h"
#include "manifest/ptx_spec.h"
#include "manifest/scenario_spec.h"
#include "manifest/source_paths.h"
#include "manifest/type_names.h"
#include "model/names.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

// The types and the ops that a spec lists.
struct Combinations {
  std::vector<std::string> types;
  std::vector<Op> ops;
};

template <typename Enum>
std::vector<Enum> parse_list(const std::vector<std::string>& items) {
  std::vector<Enum> values;
  for (const std::string& word : split_lists(items)) {
    const Enum value = parse<Enum>(word);
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
  }
  return values;
}

bool is_inherited(const SubjectSpec& spec, std::string_view option) {
  return std::ranges::find(spec.inherited, option) != spec.inherited.end();
}

void resolve_kinds(const SubjectSpec& spec, Subject& subject) {
  for (const Kind kind : parse_list<Kind>(spec.allow)) subject.allow.insert(kind);
  for (const Kind kind : parse_list<Kind>(spec.deny)) {
    const bool allowed = subject.allow.contains(kind);
    if (allowed && is_inherited(spec, "deny") && !is_inherited(spec, "allow")) continue;
    if (allowed && is_inherited(spec, "deny") == is_inherited(spec, "allow")) {
      throw UserError(fmt::format("{} is both allowed and denied; choose one", name_of(kind)));
    }
    subject.allow.erase(kind);
    subject.deny.insert(kind);
  }
}

Semantics claims_of(const SubjectSpec& spec) {
  constexpr auto value_sets = std::to_array<std::string_view>({"finite", "all"});
  Semantics claims{.ulp = spec.ulp};
  if (!spec.returns.empty()) claims.returns = parse<Returns>(spec.returns);
  if (!spec.nan.empty()) claims.nan = parse<NanRule>(spec.nan);
  if (!spec.scope.empty()) claims.scope = parse<Scope>(spec.scope);
  if (!spec.order.empty()) claims.order = parse<Order>(spec.order);
  if (!spec.collective.empty()) claims.collective = parse<Collective>(spec.collective);
  if (!spec.values.empty()) {
    claims.finite_values = index_of_word(spec.values, value_sets, "set of values") == 0;
  }
  return claims;
}

// All that does not depend on the type and the op.
Subject common_part(const SubjectSpec& spec, const std::filesystem::path& base) {
  Subject subject{.semantics = claims_of(spec),
                  .returns_stated = !spec.returns.empty(),
                  .block_size = spec.block_size,
                  .setup = function_name("setup", spec.setup)};
  if (const auto spaces = parse_list<Space>(spec.spaces); !spaces.empty()) subject.spaces = spaces;
  if (spec.block_size > max_threads_per_block) {
    throw UserError(fmt::format("block-size is at most {}", max_threads_per_block));
  }
  if (subject.semantics.collective == Collective::warp && spec.block_size % warp_size != 0) {
    throw UserError("a warp collective needs whole warps; make block-size a multiple of 32");
  }
  resolve_kinds(spec, subject);
  resolve_sources(spec, base, subject);
  return subject;
}

// A stated format outranks the name, since people keep halves in shorts. Among several types it
// is only for those of its size. Nothing if only the compiler can tell.
std::optional<TypeFacts> facts_for(const SubjectSpec& spec, const std::string& type,
                                   bool only_type) {
  if (!spec.fields.empty()) {
    if (!spec.format.empty()) throw UserError("give either --fields or --format, not both");
    return struct_of(spec.fields, "fields");
  }
  std::optional<TypeFacts> named = facts_of_type(type);
  if (spec.format.empty()) return named;
  const auto stated = parse<Format>(spec.format);
  if (!named || named->bytes == bytes_of(stated)) {
    return TypeFacts{bytes_of(stated), {stated}, named && named->is_complex};
  }
  if (!only_type || is_inherited(spec, "format")) return named;
  throw UserError(
      fmt::format("the type {} has a size of {}, but the format {} one of {}; drop "
                  "--format or choose another type",
                  type, named->bytes, name_of(stated), bytes_of(stated)));
}

void resolve_reference(const SubjectSpec& spec, Subject& subject) {
  subject.reference = trim(spec.reference);
  subject.operand_type = trim(spec.operand_type);
  if (subject.operand_type.empty()) {
    if (!spec.operand_fields.empty()) throw UserError("--operand-fields needs --operand-type");
    return;
  }
  if (subject.reference.empty()) {
    throw UserError("--operand-type needs --reference, to say what such an operand does");
  }
  const std::optional<TypeFacts> facts = spec.operand_fields.empty()
                                             ? facts_of_type(subject.operand_type)
                                             : struct_of(spec.operand_fields, "operand-fields");
  subject.infers_operand = !facts;
  if (facts) subject.semantics.operand = facts->members;
}

void require_options_apply(const SubjectSpec& spec, const std::vector<Subject>& subjects) {
  const auto require = [&](std::string_view option, std::string_view where, auto is_set) {
    if (!is_set(claims_of(spec)) || is_inherited(spec, option)) return;
    if (std::ranges::any_of(subjects, is_set, &Subject::semantics)) return;
    throw UserError(fmt::format("--{} applies only to {}; drop it", option, where));
  };
  require("nan", "min and max of floats", [](const Semantics& it) { return it.nan.has_value(); });
  require("ulp", "add, sub, mul and div of floats", [](const Semantics& it) { return it.ulp > 0; });
  require("values", "floats", [](const Semantics& it) { return it.finite_values; });
}

std::string with_type_and_op(std::string_view text, const Subject& subject) {
  return substitute(text, "{", [&](const std::string& name) {
    if (name == "type") return subject.type;
    return name == "op" ? std::string(name_of(subject.semantics.op)) : "{" + name + "}";
  });
}

std::string call_pattern(const SubjectSpec& spec, Op op) {
  if (spec.function.empty()) return spec.call;
  return spec.function + (op == Op::cas ? "({ptr}, {expected}, {value})" : "({ptr}, {value})");
}

std::string name_for(const SubjectSpec& spec, const Subject& subject, const Combinations& all) {
  std::string name = with_type_and_op(spec.name, subject);
  substitute(name, "{", [](const std::string& unknown) -> std::string {
    throw UserError(
        fmt::format("unknown placeholder {{{}}} in the name; use {{type}} or {{op}}", unknown));
  });
  const std::string_view op = name_of(subject.semantics.op);
  bool needs_type = all.types.size() > 1 && !contains(spec.name, "{type}");
  bool needs_op = all.ops.size() > 1 && !contains(spec.name, "{op}");
  if (name.empty()) {
    name = codec::callee_of(subject.call);
    Subject other_op = subject;
    other_op.semantics.op = subject.semantics.op == Op::add ? Op::sub : Op::add;
    const std::string other_call = with_type_and_op(spec.function + spec.call + "(", other_op);
    needs_op = needs_op && (name.empty() || codec::callee_of(other_call) == name);
    needs_type = true;
    if (name.empty()) name = subject.header.stem();
  }
  std::vector<std::string_view> arguments;
  if (needs_type) arguments.emplace_back(subject.type);
  if (needs_op) arguments.push_back(op);
  return arguments.empty() ? name : fmt::format("{}<{}>", name, fmt::join(arguments, ", "));
}

Combinations combinations_of(const SubjectSpec& spec) {
  Combinations all{split_lists(spec.types), parse_list<Op>(spec.ops)};
  if (!spec.reference.empty()) {
    if (!all.ops.empty() && !is_inherited(spec, "op")) {
      throw UserError("give either --op or --reference, not both");
    }
    all.ops = {Op::reference};
  } else if (std::ranges::count(all.ops, Op::reference) > 0) {
    throw UserError("name the function with --reference, in place of --op");
  }
  if (all.types.empty()) throw UserError("a subject needs a type, such as --type float");
  if (all.ops.empty())
    throw UserError("a subject needs an op, such as --op add, or --reference NAME");
  return all;
}

}  // namespace

std::vector<Subject> resolve(const SubjectSpec& written, const std::filesystem::path& base) {
  const SubjectSpec spec =
      is_ptx_file(written.header) ? completed_from_ptx(written, base) : written;
  if (!spec.scenario.empty()) {
    Subject subject;
    resolve_scenario(spec, subject);
    resolve_kinds(spec, subject);
    resolve_sources(spec, base, subject);
    return {subject};
  }
  refuse_scenario_options(spec);
  if (spec.function.empty() == spec.call.empty()) {
    throw UserError(spec.call.empty()
                        ? "a subject needs --function NAME or --call EXPR, or --scenario NAME"
                        : "give either --function or --call, not both");
  }
  const Combinations all = combinations_of(spec);
  Subject common = common_part(spec, base);
  resolve_reference(spec, common);

  std::vector<Subject> subjects;
  for (const std::string& type : all.types) {
    const std::optional<TypeFacts> facts = facts_for(spec, type, all.types.size() == 1);
    for (const Op op : all.ops) {
      if (facts && !fits(op, *facts)) continue;
      Subject& subject = subjects.emplace_back(common);
      subject.type = type;
      subject.semantics.op = op;
      subject.call = with_type_and_op(call_pattern(spec, op), subject);
      codec::validate_call(subject.call, op);
      subject.name = name_for(spec, subject, all);
      subject.reference = with_type_and_op(subject.reference, subject);
      subject.infers_format = !facts;
      if (facts) set_cell_type(subject.semantics, *facts);
      if (subject.semantics.returns == Returns::success && op != Op::cas) {
        throw UserError("--returns success applies only to cas; drop it");
      }
    }
  }
  if (subjects.empty()) {
    throw UserError(fmt::format("the op {} has no meaning for {}; choose another op or type",
                                fmt::join(spec.ops, ", "), fmt::join(all.types, ", ")));
  }
  require_options_apply(spec, subjects);
  return subjects;
}

}  // namespace atomcheck::manifest
