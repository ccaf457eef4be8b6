// What the names of functions and parameters say about them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/semantics.h"
#include "scan/function.h"

namespace atomcheck::scan {

// "gpuAtomicCASWeak_2" is gpu, atomic, cas, weak and 2.
std::vector<std::string> name_words(std::string_view name);

bool says_atomic(std::string_view name);

// Whether it is an inner part of other functions, by a name like "detail::add" or "AddImpl<T, 2>".
bool is_helper(const Function& function);

// How far a name can be held to its op.
enum class Promise : std::uint8_t {
  exact,      // "gpuAtomicMax": it says nothing else
  qualified,  // "hash_add": it has words that may mean anything
  modified,   // "atomicAbsMax": it has a word that is known to change an op
};

struct NameMeaning {
  std::optional<Op> op;
  Promise promise = Promise::qualified;
  std::optional<Returns> returns;
  bool block_scope = false;
  bool speaks_of_floats = false;
};

// `context` is what a call adds to the function's own names, such as template arguments.
NameMeaning meaning_of(const Function& function, const std::vector<std::string>& context = {});

enum class ParameterRole : std::uint8_t {
  unknown,
  value,
  expected,
  index,
  count,
  function,
  lane,
  thread
};

ParameterRole role_named(std::string_view name);

}  // namespace atomcheck::scan
