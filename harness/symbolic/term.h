// Symbolic values: graphs of the IR's own primitives over variables. The same term can be given to
// the solver or evaluated by the code that the simulator runs, which is how models are checked.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "ir/evaluate.h"
#include "model/format.h"

namespace atomcheck::symbolic {

using ir::Primitive;
using ir::Type;

class Terms;
struct Node;

// Raw bits, zero-extended, like a register. Terms that are built alike compare equal.
class Term {
 public:
  Term() = default;
  explicit Term(const Node* node) : node_(node) {}

  const Node* operator->() const { return node_; }
  bool operator==(const Term&) const = default;
  // By age, so that no result depends on where the allocator put a node.
  std::strong_ordering operator<=>(const Term& other) const;

 private:
  const Node* node_ = nullptr;
};

enum class Form : std::uint8_t { constant, variable, operation };

// Which variables a term is made of: a bit for each lane's operand, and these two.
using Sources = std::uint64_t;
inline constexpr Sources from_layout = Sources{1} << 32;  // addresses, and the lanes' numbers
inline constexpr Sources from_elsewhere = Sources{1} << 33;

struct Node {
  Terms* terms = nullptr;
  std::uint32_t id = 0;  // greater than those of its operands
  Form form = Form::constant;
  unsigned width = 1;  // every bit from here up is 0
  Bits value = 0;      // of a constant
  Sources sources = 0;
  ir::Compute operation;
  std::array<Term, 3> operands;  // each cut to the bits that the operation reads

  bool is_constant() const { return form == Form::constant; }
  bool is(Bits bits) const { return is_constant() && value == bits; }
  bool is(Primitive primitive) const {
    return form == Form::operation && operation.primitive == primitive;
  }
};

// Owns the terms of one proof.
class Terms {
 public:
  Terms() = default;
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  Term constant(Bits value);
  Term variable(unsigned width, Sources source = from_elsewhere);
  // Takes operands as `apply` leaves them.
  Term operation(const ir::Compute& compute, const std::array<Term, 3>& operands, unsigned width);

 private:
  using Key = std::tuple<Primitive, Type, Type, ir::Rounding, std::array<Term, 3>>;

  Term add(Node node);

  std::deque<Node> nodes_;
  std::map<Bits, Term> constants_;
  std::map<Key, Term> operations_;
};

// The term for `compute` on these operands, folded and simplified.
Term apply(const ir::Compute& compute, Term a, Term b, Term c);
Term apply(Primitive primitive, Type type, Term a, Term b);
Term convert(Type from, Type to, Term value);

constexpr Bits low_bits(unsigned width) {
  return ~Bits{0} >> (64 - width);
}

Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator&(Term a, Bits b);
Term operator^(Term a, Bits b);
Term operator+(Term a, Bits b);
Term operator<<(Term value, unsigned count);
Term bits_at(Term value, unsigned position, unsigned width);
Term select(Term condition, Term then, Term otherwise);

// Predicates are terms of one bit.
Term operator!(Term predicate);
Term implies(Term premise, Term conclusion);
Term equal(Term a, Term b);
Term equal(Term a, Bits b);
Term at_most(Term a, Term b);
Term at_most(Term a, Bits b);
Term all_of(Terms& terms, std::span<const Term> predicates);

// Everything that `root` is built from, operands first, and then `root` itself.
std::vector<Term> subterms(Term root);

std::set<Term> variables_in(const std::vector<Term>& terms);

// `root` with each key of `replacements` replaced.
Term substituted(Term root, std::map<Term, Term> replacements);

// A value for every variable; 0 for those that were never set.
class Valuation {
 public:
  void set(Term variable, Bits value);
  Bits evaluate(Term term) { return evaluate(subterms(term)); }
  // The same from the term's subterms, for one that is evaluated many times.
  Bits evaluate(std::span<const Term> ordered);

 private:
  std::vector<Bits> values_;  // by id
};

}  // namespace atomcheck::symbolic
