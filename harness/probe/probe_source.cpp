#include "probe/probe_source.h"

#include <fmt/format.h>

#include <charconv>

#include "codec/nvcc_flags.h"
#include "model/names.h"
#include "probe/embedded.h"
#include "probe/type_marks.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

constexpr std::string_view renamed_prefix = "atomcheck_renamed_";

// 940 is the missing return, which the user's flags must not hide.
constexpr std::string_view opening_text = R"(
#pragma nv_diag_warning 940
)";

constexpr std::string_view same_type_text = R"(
template <typename AtomcheckType> struct AtomcheckSame { typedef AtomcheckType atomcheck_type; };
)";

// These templates reach the built-in overloads under the new name. The header's own overload is no
// template and converts its arguments alike, so it wins wherever it fits as well.
constexpr std::string_view rename_text = R"(
template <typename AtomcheckCell>
__device__ __forceinline__ auto {prefix}{name}(AtomcheckCell* atomcheck_cell,
    typename AtomcheckSame<AtomcheckCell>::atomcheck_type atomcheck_a)
    -> decltype({name}(atomcheck_cell, atomcheck_a)) {{
  return {name}(atomcheck_cell, atomcheck_a);
}}
template <typename AtomcheckCell>
__device__ __forceinline__ auto {prefix}{name}(AtomcheckCell* atomcheck_cell,
    typename AtomcheckSame<AtomcheckCell>::atomcheck_type atomcheck_a,
    typename AtomcheckSame<AtomcheckCell>::atomcheck_type atomcheck_b)
    -> decltype({name}(atomcheck_cell, atomcheck_a, atomcheck_b)) {{
  return {name}(atomcheck_cell, atomcheck_a, atomcheck_b);
}}
#define {name} {prefix}{name}
)";

constexpr std::string_view subject_text = R"(
using AtomcheckCell{n} = {type};
using AtomcheckOperand{n} = {operand_type};
static_assert(sizeof(AtomcheckCell{n}) == {bytes},
    "the type's size is not the {bytes} byte(s) of {format}; choose another --type or {option}");
struct AtomcheckUser{n} {{
  typedef AtomcheckCell{n} atomcheck_type;
  typedef AtomcheckOperand{n} atomcheck_operand;
  enum {{ atomcheck_format = {kind} }};
{index_type}
  static __device__ __forceinline__ auto atomcheck_invoke(
      atomcheck_type* atomcheck_ptr, atomcheck_type* atomcheck_base,
      atomcheck_index_type atomcheck_index, atomcheck_index_type atomcheck_count,
      atomcheck_operand& atomcheck_value, atomcheck_type& atomcheck_expected)
  ATOMCHECK_RETURNING({cast}(
{call}
  ))
}};
typedef AtomcheckSubjectOf<AtomcheckUser{n}> AtomcheckSubject{n};
extern "C" {{ __device__ unsigned {result_kind} = AtomcheckSubject{n}::atomcheck_result_kind; }}
)";

constexpr std::string_view narrow_index_text = "  typedef int atomcheck_index_type;";

constexpr std::string_view index_test_text = R"(
  template <typename AtomcheckIndex>
  static __device__ auto atomcheck_accepts(atomcheck_type* atomcheck_ptr,
      atomcheck_type* atomcheck_base, AtomcheckIndex atomcheck_index, AtomcheckIndex atomcheck_count,
      atomcheck_operand& atomcheck_value, atomcheck_type& atomcheck_expected)
      -> decltype((void)({call}), 'y');
  static __device__ int atomcheck_accepts(...);
  template <typename AtomcheckIndex>
  using AtomcheckAnswer = decltype(atomcheck_accepts(nullptr, nullptr, AtomcheckIndex(),
      AtomcheckIndex(), atomcheck_any<atomcheck_operand>(), atomcheck_any<atomcheck_type>()));
  typedef AtomcheckIndexType<sizeof(AtomcheckAnswer<AtomcheckWideIndex>) <
      sizeof(AtomcheckAnswer<AtomcheckNoIndex>)>::atomcheck_type atomcheck_index_type;)";

constexpr std::string_view reference_text = R"(
extern "C" __global__ void {entry}(
    unsigned long long atomcheck_old, unsigned long long atomcheck_old_high,
    unsigned long long atomcheck_value, unsigned long long atomcheck_value_high,
    unsigned long long* atomcheck_returned) {{
  AtomcheckBox<AtomcheckCell{n}> atomcheck_held({{atomcheck_old, atomcheck_old_high}});
  AtomcheckBox<AtomcheckOperand{n}> atomcheck_given({{atomcheck_value, atomcheck_value_high}});
  const AtomcheckCell{n} atomcheck_result =
      {reference}(atomcheck_held.atomcheck_cell, atomcheck_given.atomcheck_cell);
  atomcheck_returned[0] = atomcheck_bits_of(atomcheck_result).atomcheck_low;
  atomcheck_returned[1] = atomcheck_bits_of(atomcheck_result).atomcheck_high;
}}
)";

constexpr std::string_view type_text = R"(
using AtomcheckCell{n} = {type};
using AtomcheckOperand{n} = {operand_type};
extern "C" __global__ void atomcheck_types_{n}() {{
  AtomcheckType<{cell_mark}, AtomcheckCell{n}, {opens}>::atomcheck_describe();
  AtomcheckType<{operand_mark}, AtomcheckOperand{n}, {opens}>::atomcheck_describe();
}}
)";

constexpr std::string_view campaign_entry_text = R"(
extern "C" __global__ void __launch_bounds__(1024) {entry}(unsigned char* atomcheck_arena) {{
{phases}
  {body}
}}
)";

constexpr std::string_view phase_text = R"(
  if (*reinterpret_cast<const int*>(atomcheck_arena) == atomcheck_{phase}_phase) {{
    {body}
    return;
  }})";

// A result would be thrown away, although its author may have meant it as a verdict.
constexpr std::string_view plain_call_text = R"(
  static_assert(AtomcheckKind<decltype({call})>::atomcheck_void,
      "a scenario, set-up or verify function must be void, and say what is wrong with assert");
  {call};)";

constexpr std::string_view bracketed_text = R"(
  asm volatile("// atomcheck: begin call" ::: "memory");
  {}
  asm volatile("// atomcheck: end call" ::: "memory");)";

constexpr std::string_view proof_entry_text = R"(
extern "C" __global__ void __launch_bounds__(1024) {entry}(
    unsigned char* atomcheck_base, long long atomcheck_index, long long atomcheck_count,
    unsigned long long atomcheck_value, unsigned long long atomcheck_expected,
    unsigned long long* atomcheck_returned, unsigned atomcheck_offset,
    unsigned long long atomcheck_value_high, unsigned long long atomcheck_expected_high) {{
  atomcheck_call_once<{subject}>({base}, atomcheck_index, atomcheck_count,
      {{atomcheck_value, atomcheck_value_high}}, {{atomcheck_expected, atomcheck_expected_high}},
      atomcheck_returned);
}}
)";

std::string start_of(std::string_view file) {
  return fmt::format("\n#line 1 \"{}{}\"\n", probe_folder, file);
}

// An #include knows no escapes, only its two kinds of bracket.
std::string include_line(std::string_view path) {
  const bool quoted = path.starts_with('/') && !contains(path, "\"");
  return quoted ? fmt::format("#include \"{}\"\n", path) : fmt::format("#include <{}>\n", path);
}

std::string users_part(const Subject& subject, const Prelude& prelude) {
  std::string text = start_of("includes") + std::string(opening_text);
  // The flags of a release build would take away all that a scenario checks.
  if (subject.scenario) text += "#undef NDEBUG\n#include <assert.h>\n";
  for (const codec::Flag& flag : codec::parse_flags(subject.flags)) {
    if (flag.option == "-include") text += include_line(flag.value);
  }
  for (const std::string& header : prelude.headers) text += include_line(header);
  for (const std::string& include : subject.includes) text += include_line(include);
  return text + renaming_source(prelude) + include_line(subject.header.string());
}

std::string_view format_kind(Format format) {
  if (format == Format::f16) return "atomcheck_f16";
  if (format == Format::bf16) return "atomcheck_bf16";
  return is_float(format) ? "atomcheck_other_float" : "atomcheck_integer";
}

std::string plain_call(const std::string& call) {
  return fmt::format(plain_call_text, fmt::arg("call", call));
}

// The steps of verify are worth showing, so it counts as a call. Those of set-up are not.
std::string phases_source(const Subject& subject) {
  std::string text;
  if (!subject.setup.empty()) {
    text += fmt::format(phase_text, fmt::arg("phase", "setup"),
                        fmt::arg("body", plain_call(subject.setup + "()")));
  }
  if (subject.scenario && !subject.scenario->verify.empty()) {
    const std::string call = plain_call(subject.scenario->verify + "()");
    text += fmt::format(phase_text, fmt::arg("phase", "verify"),
                        fmt::arg("body", fmt::format(bracketed_text, call)));
  }
  return text;
}

std::string campaign_entry(const Subject& subject, const std::string& entry,
                           const std::string& body) {
  return fmt::format(campaign_entry_text, fmt::arg("entry", entry),
                     fmt::arg("phases", phases_source(subject)), fmt::arg("body", body));
}

std::string scenario_source(const Subject& subject, std::size_t position) {
  return fmt::format("extern \"C\" {{ __device__ unsigned {} = atomcheck_gives_nothing; }}",
                     result_kind_name(position)) +
         campaign_entry(subject, entry_name(Space::global, position),
                        fmt::format(bracketed_text, plain_call(subject.call)));
}

std::string entry_source(const Subject& subject, const std::string& entry, const std::string& type,
                         Space space, Purpose purpose) {
  std::string campaign = campaign_entry(
      subject, entry,
      fmt::format("atomcheck_{}_{}<{}>(atomcheck_arena);",
                  purpose == Purpose::sweep ? "sweep" : "run", name_of(space), type));
  if (purpose != Purpose::proof) return campaign;
  return campaign + fmt::format(proof_entry_text, fmt::arg("entry", single_call_name(entry)),
                                fmt::arg("subject", type),
                                fmt::arg("base", space == Space::shared
                                                     ? "atomcheck_shared_window + atomcheck_offset"
                                                     : "atomcheck_base"));
}

const std::string& operand_type_of(const Subject& subject) {
  return subject.operand_type.empty() ? subject.type : subject.operand_type;
}

std::string index_type_source(const Subject& subject, const std::string& call,
                              const Prelude& prelude) {
  const bool has_lambda = contains(call, "{");
  if (!contains(subject.call, "{index}") || has_lambda || prelude.passes_int_indices) {
    return std::string(narrow_index_text);
  }
  return fmt::format(index_test_text, fmt::arg("call", call));
}

std::string_view cast_for(const Subject& subject) {
  if (discards_result(subject)) return "(void)";
  return subject.returns_stated && subject.semantics.returns == Returns::success ? "(bool)" : "";
}

std::string call_source(const Subject& subject, std::size_t position, const Prelude& prelude) {
  const Semantics& semantics = subject.semantics;
  const bool is_struct = !semantics.fields.empty();
  const std::string call =
      substitute(subject.call, "{", [](const std::string& name) { return "atomcheck_" + name; });
  return fmt::format(subject_text, fmt::arg("n", position), fmt::arg("type", subject.type),
                     fmt::arg("operand_type", operand_type_of(subject)),
                     fmt::arg("bytes", bytes_of(semantics.format)),
                     fmt::arg("format", is_struct ? "its fields" : name_of(semantics.format)),
                     fmt::arg("option", is_struct ? "--fields" : "--format"),
                     fmt::arg("kind", format_kind(semantics.format)), fmt::arg("call", call),
                     fmt::arg("index_type", index_type_source(subject, call, prelude)),
                     fmt::arg("cast", cast_for(subject)),
                     fmt::arg("result_kind", result_kind_name(position)));
}

std::string subject_source(const Subject& subject, std::size_t position, const Prelude& prelude,
                           Purpose purpose) {
  std::string text = start_of(fmt::format("subject-{}", position));
  if (subject.scenario) return text + scenario_source(subject, position);
  if (purpose == Purpose::types) {
    return text + fmt::format(type_text, fmt::arg("n", position), fmt::arg("type", subject.type),
                              fmt::arg("operand_type", operand_type_of(subject)),
                              fmt::arg("cell_mark", cell_mark(position)),
                              fmt::arg("operand_mark", operand_mark(position)),
                              fmt::arg("opens", !prelude.leaves_classes_closed));
  }
  text += call_source(subject, position, prelude);
  for (const Space space : subject.spaces) {
    text += entry_source(subject, entry_name(space, position),
                         fmt::format("AtomcheckSubject{}", position), space, purpose);
  }
  if (purpose != Purpose::sweep && !discards_result(subject)) {
    text += entry_source(subject, unused_result_entry_name(position),
                         fmt::format("AtomcheckSubjectOf<AtomcheckUser{}, true>", position),
                         subject.spaces.front(), purpose);
  }
  if (!subject.reference.empty()) {
    text += fmt::format(reference_text, fmt::arg("entry", reference_entry_name(position)),
                        fmt::arg("n", position), fmt::arg("reference", subject.reference));
  }
  return text;
}

void replace_numbered(std::string& text, std::string_view stem, std::string_view replacement) {
  for (std::size_t at = text.find(stem); at != std::string::npos;
       at = text.find(stem, at + replacement.size())) {
    text.replace(at, text.find_first_not_of("0123456789", at + stem.size()) - at, replacement);
  }
}

}  // namespace

std::string probe_source(const Subject& first, std::span<const Subject* const> subjects,
                         const Prelude& prelude, Purpose purpose) {
  std::string text = users_part(first, prelude);
  // No subject uses all of the probe, and the user may have made warnings errors.
  text += "#pragma nv_diag_suppress 177, 550\n";
  text += start_of("abi.h") + std::string(embedded::abi_text);
  text += start_of("phase_abi.h") + std::string(embedded::phase_abi_text);
  text += start_of("values.cuh") + std::string(embedded::values_text);
  if (purpose == Purpose::types) text += start_of("types.cuh") + std::string(embedded::types_text);
  text += start_of("probe.cuh") + std::string(embedded::probe_text);
  if (purpose == Purpose::sweep) text += start_of("sweep.cuh") + std::string(embedded::sweep_text);
  for (std::size_t position = 0; position < subjects.size(); ++position) {
    text += subject_source(*subjects[position], position, prelude, purpose);
  }
  return text;
}

std::string renaming_source(const Prelude& prelude) {
  std::string text(prelude.renamed.empty() ? "" : same_type_text);
  for (const std::string& name : prelude.renamed) {
    text += fmt::format(rename_text, fmt::arg("prefix", renamed_prefix), fmt::arg("name", name));
  }
  return text;
}

std::string entry_name(Space space, std::size_t position) {
  return fmt::format("atomcheck_{}_{}", name_of(space), position);
}

std::string unused_result_entry_name(std::size_t position) {
  return fmt::format("atomcheck_unused_{}", position);
}

std::string single_call_name(const std::string& entry) {
  return entry + "_once";
}

std::string reference_entry_name(std::size_t position) {
  return fmt::format("atomcheck_reference_{}", position);
}

std::string result_kind_name(std::size_t position) {
  return fmt::format("atomcheck_result_kind_{}", position);
}

std::optional<std::size_t> position_mentioned(std::string_view message) {
  const std::string stem = std::string(probe_folder) + "subject-";
  const std::size_t at = message.find(stem);
  if (at == std::string_view::npos) return std::nullopt;
  std::size_t position = 0;
  std::from_chars(message.data() + at + stem.size(), message.data() + message.size(), position);
  return position;
}

bool discards_result(const Subject& subject) {
  return subject.returns_stated && subject.semantics.returns == Returns::none;
}

std::string in_users_words(std::string text, const Subject& subject) {
  replace_numbered(text, renamed_prefix, "");
  replace_numbered(text, "AtomcheckUser", "AtomcheckUser");
  replace_numbered(text, "AtomcheckUser::atomcheck_type", subject.type);
  replace_numbered(text, "AtomcheckCell", subject.type);
  replace_numbered(text, "AtomcheckUser::atomcheck_operand", operand_type_of(subject));
  replace_numbered(text, "AtomcheckOperand", operand_type_of(subject));
  replace_numbered(text, "__attribute__((device))", "__device__");
  replace_numbered(text, "__attribute__((host))", "__host__");
  replace_numbered(text, "__inline__ __attribute__((always_inline))", "__forceinline__");
  return text;
}

}  // namespace atomcheck::probe
