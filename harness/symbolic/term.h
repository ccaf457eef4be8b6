// Symbolic values: graphs of the IR's own primitives over variables. The same term can be given to
// the solver or evaluated by the code that the simulator runs, which is how models are checked.
#pragma once

#include <algorithm>
#include <array>
#include <boost/container/flat_map.hpp>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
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

constexpr Bits low_bits(unsigned width) {
  return ~Bits{0} >> (64 - width);
}

// Which variables a term is made of.
using Sources = std::uint64_t;
inline constexpr Sources from_operands = low_bits(32);   // a bit for each caller
inline constexpr Sources from_lanes = Sources{1} << 32;  // their numbers
inline constexpr Sources from_addresses = Sources{1} << 33;
inline constexpr Sources from_launch = Sources{1} << 34;     // all else that is fixed at the start
inline constexpr Sources from_target = Sources{1} << 35;     // read at or beside it
inline constexpr Sources from_elsewhere = Sources{1} << 36;  // other memory, or the clock
inline constexpr Sources from_hashes = Sources{1} << 37;     // of addresses
inline constexpr Sources from_layout = from_lanes | from_addresses | from_hashes;
inline constexpr Sources from_run = from_target | from_elsewhere;

struct Node {
  Terms* terms = nullptr;
  std::uint32_t id = 0;  // greater than those of its operands
  Form form = Form::constant;
  Bits ones = 1;       // every other bit is 0
  unsigned width = 1;  // up to the highest of those
  Bits value = 0;      // of a constant
  Sources sources = 0;
  std::size_t shape = 0;  // a hash that does not tell the variables of a run apart
  ir::Compute operation;
  std::array<Term, 3> operands;  // each cut to the bits that the operation reads

  bool is_constant() const { return form == Form::constant; }
  bool is(Bits bits) const { return is_constant() && value == bits; }
  bool is(Primitive primitive) const {
    return form == Form::operation && operation.primitive == primitive;
  }
};

inline std::strong_ordering Term::operator<=>(const Term& other) const {
  return node_->id <=> other->id;
}

// Owns the terms of one proof.
class Terms {
 public:
  Terms();
  ~Terms();
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  Term constant(Bits value);
  Term variable(unsigned width, Sources source = from_elsewhere);
  // The same variable whenever the arguments are the same.
  Term numbered_variable(unsigned number, unsigned width, Sources source);
  // Takes operands as `apply` leaves them.
  Term operation(const ir::Compute& compute, const std::array<Term, 3>& operands, Bits ones);

  // From left to right, each once.
  std::span<const Term> variables_of(Term term);

 private:
  struct Index;

  Term add(Node node);

  std::deque<Node> nodes_;
  std::unique_ptr<Index> index_;
};

// Hands out the variables of one path. Other paths get the same ones, and so share terms with it.
class Unknowns {
 public:
  explicit Unknowns(Terms& terms) : terms_(&terms) {}

  Terms& terms() const { return *terms_; }
  Term next(unsigned width, Sources source = from_elsewhere) {
    return terms_->numbered_variable(count_++, width, source);
  }
  void skip_those_of(const Unknowns& other) { count_ = std::max(count_, other.count_); }

 private:
  Terms* terms_;
  unsigned count_ = 0;
};

// The term for `compute` on these operands, folded and simplified.
Term apply(const ir::Compute& compute, Term a, Term b, Term c);
Term apply(Primitive primitive, Type type, Term a, Term b);
Term convert(Type from, Type to, Term value);

// The same value, which no simplification looks into, so that it can be found in what is made of
// it.
Term marked(Term value);
// The same, and it counts as made of `source` too.
Term marked(Term value, Term source);

Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator&(Term a, Bits b);
Term operator^(Term a, Bits b);
Term operator+(Term a, Bits b);
Term operator<<(Term value, unsigned count);
Term operator>>(Term value, unsigned count);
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

// Whether it says that a variable, its first operand, equals a constant.
inline bool fixes_a_variable(Term fact) {
  return fact->is(Primitive::equal) && fact->operands[0]->form == Form::variable &&
         fact->operands[1]->is_constant();
}

bool mentions(Term term, const std::set<Term>& variables);

// A value for every variable; 0 for those that were never set.
class Valuation {
 public:
  void set(Term variable, Bits value);
  Bits evaluate(Term term) const { return evaluate(subterms(term)); }
  // The same from the term's subterms, for one that is evaluated many times.
  Bits evaluate(std::span<const Term> ordered) const;

 private:
  boost::container::flat_map<Term, Bits> values_;
};

}  // namespace atomcheck::symbolic

template <>
struct std::hash<atomcheck::symbolic::Term> {
  std::size_t operator()(atomcheck::symbolic::Term term) const { return term->id; }
};
