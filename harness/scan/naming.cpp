#include "scan/naming.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "model/names.h"
#include "scan/reach.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using Words = std::vector<std::string>;

// Each list has a blank on both sides of each word.
constexpr std::string_view neutral_words =
    " atomic atomics atom red gpu cuda cu nv hip device dev fetch then get no non return ret"
    " noreturn noret impl helper wrapper op operation operator apply call run fast safe unsafe my"
    " custom generic native emulated fallback loop ptx asm inline relaxed acquire release acq rel"
    " seq cst explicit weak strong global shared smem gmem block cta system sys scope float double"
    " half bfloat int uint integer long short char byte bool ll ull f d h i u fp bf t x vec old new"
    " value val by with via using bitwise bit compat functor fn reduce reduction true false ";

constexpr std::string_view modifying_words =
    " abs absolute magnitude mag sat saturate saturated saturating saturation clamp clamped clip"
    " clipped cap capped bounded limit limited log exp arg adj adjoint grad backward relu mod"
    " modulo modular wrap scaled scale weighted square squared sq not if unless cond conditional"
    " positive pos nonneg nonnegative negative neg unsigned signed fixed quantized kahan"
    " compensated stochastic round rz ru rd packed pair ordered encoded flip flipped masked mask"
    " reverse inverse nonzero zero finite once ";

bool is_listed(std::string_view list, std::string_view word) {
  return contains(list, ' ' + std::string(word) + ' ');
}

bool has_word(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(list, word); });
}

std::optional<Op> op_named(std::string_view word) {
  static const std::map<std::string_view, std::string_view> synonyms{
      {"sum", "add"},      {"plus", "add"},    {"accumulate", "add"}, {"fadd", "add"},
      {"subtract", "sub"}, {"minus", "sub"},   {"mult", "mul"},       {"multiply", "mul"},
      {"prod", "mul"},     {"product", "mul"}, {"divide", "div"},     {"minimum", "min"},
      {"fmin", "min"},     {"minf", "min"},    {"maximum", "max"},    {"fmax", "max"},
      {"maxf", "max"},     {"addf", "add"},    {"exchange", "exch"},  {"swap", "exch"},
      {"xchg", "exch"},    {"cmpxchg", "cas"}};
  if (const auto synonym = synonyms.find(word); synonym != synonyms.end()) word = synonym->second;
  for (const Op op : every<Op>()) {
    if (name_of(op) == word) return op;
  }
  return std::nullopt;
}

Words words_of_function(const std::string& name) {
  static const std::map<std::string_view, std::string> operators{
      {"operator+=", "add"}, {"operator-=", "sub"}, {"operator*=", "mul"}, {"operator/=", "div"},
      {"operator&=", "and"}, {"operator|=", "or"},  {"operator^=", "xor"}};
  const auto assignment = operators.find(name);
  return assignment == operators.end() ? name_words(name) : Words{assignment->second};
}

// Joins "compare and swap" into one word, and drops the "and" of "fetch and add".
Words with_phrases_joined(Words words) {
  const auto is_other_op = [](const std::string& word) { return word != "and" && op_named(word); };
  const bool compares = has_word(words, " compare cmp ");
  if (compares || std::ranges::any_of(words, is_other_op)) std::erase(words, "and");
  if (!compares) return words;
  const auto is_part = [](const std::string& word) {
    return is_listed(" compare cmp set ", word) || op_named(word) == Op::exch;
  };
  if (std::erase_if(words, is_part) > 1) words.emplace_back("cas");
  return words;
}

std::set<Op> ops_among(const Words& words) {
  std::set<Op> ops;
  for (const std::string& word : words) {
    if (const std::optional<Op> op = op_named(word)) ops.insert(*op);
  }
  // As in "atomic_max_cas", where it says how and not what.
  if (ops.size() > 1) ops.erase(Op::cas);
  return ops;
}

// What stands before "atomic" is the project's prefix.
bool says_only_its_op(const Words& words) {
  auto word = std::ranges::find(words, "atomic");
  if (word == words.end()) word = words.begin();
  return std::all_of(word, words.end(), [](const std::string& it) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(it.front())) != 0;
    return is_number || op_named(it) || is_listed(neutral_words, it);
  });
}

// "or_bit" takes a bit's number, while "bit_or" is the op itself.
bool takes_a_bit(const Words& words) {
  return words.size() > 1 && words.back() == "bit";
}

// As "Add<T, 2>" is, which is right only for the types that its callers give it.
bool is_picked_by_number(const Function& function) {
  const std::string& scope = function.scope;
  for (std::size_t at = 1; at < scope.size(); ++at) {
    const bool starts_argument = scope[at - 1] == '<' || scope[at - 1] == ' ';
    if (starts_argument && std::isdigit(static_cast<unsigned char>(scope[at])) != 0) return true;
  }
  return false;
}

std::optional<Returns> result_named(const Function& function, const Words& words) {
  // An overload of a built-in is called by code that expects what the built-in gives.
  if (has_built_in_atomic(function.name)) return Returns::old_value;
  const auto fetch = std::ranges::find(words, "fetch");
  const auto op =
      std::ranges::find_if(words, [](auto& word) { return op_named(word).has_value(); });
  if (fetch == words.end() || op == words.end()) return std::nullopt;
  return fetch < op ? Returns::old_value : Returns::new_value;
}

}  // namespace

std::vector<std::string> name_words(std::string_view name) {
  const auto is = [&](int (*test)(int), std::size_t at) {
    return at < name.size() && test(static_cast<unsigned char>(name[at])) != 0;
  };
  Words words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!is(isalnum, at)) continue;
    const bool starts_word = at == 0 || !is(isalnum, at - 1) ||
                             is(isdigit, at) != is(isdigit, at - 1) ||
                             (is(isupper, at) && (is(islower, at - 1) || is(islower, at + 1)));
    if (starts_word) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(name[at])));
  }
  // "atomicadd"
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string rest = words[at].starts_with("atomic") ? words[at].substr(6) : "";
    if (!op_named(rest)) continue;
    words[at] = "atomic";
    words.insert(words.begin() + static_cast<std::ptrdiff_t>(at) + 1, rest);
  }
  return words;
}

bool says_atomic(std::string_view name) {
  return contains(name, "atomic") || contains(name, "Atomic") || contains(name, "ATOMIC");
}

bool is_helper(const Function& function) {
  return is_picked_by_number(function) ||
         has_word(name_words(qualified_name(function)), " detail details impl internal helper ");
}

NameMeaning meaning_of(const Function& function, const std::vector<std::string>& context) {
  Words own = with_phrases_joined(words_of_function(function.name));
  const Words owners = with_phrases_joined(name_words(function.class_name));
  Words around;
  for (const std::string& text : context) {
    std::ranges::copy(name_words(text.substr(text.rfind(':') + 1)), std::back_inserter(around));
  }

  NameMeaning meaning{.returns = result_named(function, own)};
  if (ops_among(own).empty()) own.insert(own.begin(), owners.begin(), owners.end());
  if (ops_among(own).empty()) own.insert(own.end(), around.begin(), around.end());
  if (const std::set<Op> ops = ops_among(own); ops.size() == 1) meaning.op = *ops.begin();

  Words all = own;
  for (const Words& more : {owners, around, name_words(function.scope)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  meaning.speaks_of_floats = has_word(own, " float double half bfloat fp bf f h fadd fmin fmax ");
  meaning.block_scope = has_word(all, " block cta shared smem workgroup threadblock local group ");
  // The add of a class that is not named atomic may be a list's or a histogram's.
  const bool is_others = !function.class_name.empty() && !says_only_its_op(owners) &&
                         !says_atomic(qualified_name(function));
  if (!meaning.op || has_word(own, modifying_words) || has_word(owners, modifying_words) ||
      is_picked_by_number(function) || takes_a_bit(own)) {
    meaning.promise = Promise::modified;
  } else if (says_only_its_op(own) && !is_others) {
    meaning.promise = Promise::exact;
  }
  return meaning;
}

ParameterRole role_named(std::string_view name) {
  using enum ParameterRole;
  const Words words = name_words(name);
  if (has_word(words, " lane laneid ")) return lane;
  if (has_word(words, " tid thread ")) return thread;
  if (has_word(words, " index idx ind i offset pos position slot bin bucket key id ")) return index;
  if (has_word(words, " expected expect compare cmp comp comparand assumed old ")) return expected;
  if (has_word(words, " value val v x operand desired new delta amount update ")) return value;
  if (has_word(words, " numel size length len n count num elements capacity ")) return count;
  return has_word(words, " op func function functor fn f callable lambda ") ? function : unknown;
}

}  // namespace atomcheck::scan
