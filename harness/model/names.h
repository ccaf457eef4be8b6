// The words that users type and read for the model's enums.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/case.h"
#include "model/kind.h"
#include "model/obligation.h"
#include "model/report.h"
#include "model/semantics.h"

namespace atomcheck {

template <typename Enum>
struct Vocabulary;

template <typename Row, std::size_t count>
constexpr std::array<std::string_view, count> names_in(const std::array<Row, count>& table) {
  std::array<std::string_view, count> names;
  for (std::size_t row = 0; row < count; ++row) names[row] = table[row].name;
  return names;
}

template <>
struct Vocabulary<Format> {
  static constexpr std::string_view noun = "format";
  static constexpr auto words = names_in(format_table);
};

template <>
struct Vocabulary<Op> {
  static constexpr std::string_view noun = "op";
  static constexpr auto words = names_in(op_facts);
};

template <>
struct Vocabulary<Kind> {
  static constexpr std::string_view noun = "kind";
  static constexpr auto words = std::to_array<std::string_view>({"wrong-value",
                                                                 "wrong-return",
                                                                 "lost-update",
                                                                 "not-linearizable",
                                                                 "memory-order",
                                                                 "undefined-behaviour",
                                                                 "neighbour-changed",
                                                                 "out-of-bounds",
                                                                 "misaligned",
                                                                 "trap",
                                                                 "assertion",
                                                                 "hang",
                                                                 "needs-padding",
                                                                 "flushes-subnormals",
                                                                 "zero-sign",
                                                                 "nan-order",
                                                                 "neighbour-canonicalised",
                                                                 "stale-read",
                                                                 "reassociates",
                                                                 "block-size",
                                                                 "launch-shape",
                                                                 "nan-loses-value",
                                                                 "stray-bits"});
};

template <>
struct Vocabulary<Returns> {
  static constexpr std::string_view noun = "result";
  static constexpr auto words = std::to_array<std::string_view>({"old", "new", "none", "success"});
};

template <>
struct Vocabulary<NanRule> {
  static constexpr std::string_view noun = "NaN rule";
  static constexpr auto words = std::to_array<std::string_view>({"ignore", "propagate"});
};

template <>
struct Vocabulary<Space> {
  static constexpr std::string_view noun = "space";
  static constexpr auto words = std::to_array<std::string_view>({"global", "shared"});
};

template <>
struct Vocabulary<Scope> {
  static constexpr std::string_view noun = "scope";
  static constexpr auto words = std::to_array<std::string_view>({"block", "device", "system"});
};

template <>
struct Vocabulary<Order> {
  static constexpr std::string_view noun = "order";
  static constexpr auto words =
      std::to_array<std::string_view>({"relaxed", "acquire", "release", "acq_rel", "seq_cst"});
};

template <>
struct Vocabulary<Collective> {
  static constexpr std::string_view noun = "collective";
  static constexpr auto words = std::to_array<std::string_view>({"none", "warp", "block"});
};

template <>
struct Vocabulary<Role> {
  static constexpr std::string_view noun = "role";
  static constexpr auto words = std::to_array<std::string_view>({"subject", "bystander"});
};

template <>
struct Vocabulary<Engine> {
  static constexpr std::string_view noun = "engine";
  static constexpr auto words =
      std::to_array<std::string_view>({"sim", "gpu", "prover", "compiler"});
};

template <>
struct Vocabulary<Verdict> {
  static constexpr std::string_view noun = "verdict";
  static constexpr auto words =
      std::to_array<std::string_view>({"pass", "inconclusive", "error", "fail"});
};

template <>
struct Vocabulary<Severity> {
  static constexpr std::string_view noun = "severity";
  static constexpr auto words = std::to_array<std::string_view>({"fault", "caveat"});
};

template <>
struct Vocabulary<Obligation> {
  static constexpr std::string_view noun = "obligation";
  static constexpr auto words = std::to_array<std::string_view>(
      {"atomicity", "value", "return", "neighbours", "bounds-and-alignment", "progress", "order"});
};

template <>
struct Vocabulary<ProofStatus> {
  static constexpr std::string_view noun = "proof status";
  static constexpr auto words = std::to_array<std::string_view>({"proved", "refuted", "open"});
};

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
  return Vocabulary<Enum>::words[static_cast<std::size_t>(value)];
}

// Where `word` stands in `words`, in any letter case. Throws a UserError that lists the choices.
std::size_t index_of_word(std::string_view word, std::span<const std::string_view> words,
                          std::string_view noun);

template <typename Enum>
Enum parse(std::string_view word) {
  return static_cast<Enum>(index_of_word(word, Vocabulary<Enum>::words, Vocabulary<Enum>::noun));
}

template <typename Enum>
std::vector<Enum> every() {
  std::vector<Enum> values(Vocabulary<Enum>::words.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = static_cast<Enum>(index);
  }
  return values;
}

// "sm_61".
std::string name_of(Arch arch);

// Takes "sm_61", "compute_61", "61", "6.1" and "sm_90a". Throws UserError.
Arch parse_arch(std::string_view word);

}  // namespace atomcheck
