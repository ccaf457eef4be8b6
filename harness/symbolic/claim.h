// The calls under proof: their symbolic arguments, and what is assumed of them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.h"
#include "model/semantics.h"
#include "symbolic/spread.h"
#include "symbolic/wide.h"

namespace atomcheck::symbolic {

class LaneNumbers;

// One call. A proof follows several only where the lanes of a warp work together.
struct Caller {
  Term lane;
  bool on_target = true;  // otherwise its cell is another, for which the same proof speaks
  Wide operand;
  Wide expected;
  std::vector<Term> parameters;  // of the entry
  std::optional<unsigned> half;  // where the target is a word, the cell that it is on

  bool is_on(unsigned cell) const { return on_target && half.value_or(cell) == cell; }
};

// A compiled function of an old value and an operand, as a term over these two variables.
struct Formula {
  Wide old;
  Wide operand;
  Wide result;

  Wide of(Wide old_value, Wide operand_value) const;
};

// What a proof is told of its kernel, besides the code.
struct Setting {
  Space space = Space::global;
  Semantics semantics;
  bool sees_array = true;  // the call is given more than its cell's address
  bool has_wide_index = false;
  bool has_setup = false;  // which may have changed any variable
};

// Lanes on the two halves of a word may commit together. That takes two claims in place of one.
enum class Target : std::uint8_t {
  cell,
  lone_half,  // no lane is on the other
  word,       // the format is that of both halves
};

struct Claim : Setting {
  Target kind = Target::cell;
  Term base;  // a generic address, like `target`
  Term index;
  Term count;
  Term target;
  Term warp;                        // within its block
  std::vector<Caller> callers;      // by rising lane
  Wide first_cell;                  // the target's value when the call begins
  Term layout;                      // what is assumed of the view and the lanes
  std::vector<Term> preconditions;  // what is assumed of the values
  std::optional<Formula> step;      // for a reference, and for 8-bit floats
  bool has_lanes = false;           // the callers are lanes of a warp, and may work together
  bool is_locked = false;           // a lock guards the target, so any access outside it is weak
  std::vector<std::array<Term, 3>> views;     // the array, index and count of each cell
  std::shared_ptr<LaneNumbers> lane_numbers;  // for a few lanes

  Terms& terms() const { return *base->terms; }
  bool is_of_a_warp() const { return has_lanes; }
  bool is_of_few_lanes() const { return lane_numbers != nullptr; }
};

// For so many lanes, all on the target; or with none, for a call that is on its own.
Claim make_claim(Terms& terms, const ir::Program& program, const Setting& setting,
                 unsigned lanes = 0, Target kind = Target::cell);

Claim spread_over(Claim claim, const Spread& spread);

// A void call may return before another lane commits for it, if the order of calls makes no
// difference and it claims no memory order.
bool may_end_early(const Claim& claim);

// What is assumed, in words.
std::vector<std::string> assumptions_of(const Claim& claim);

// Whether the target can hold `value` at all.
Term is_admissible(const Claim& claim, Wide value);

// Whether an access or a fence of that scope includes every caller.
bool covers_callers(const Claim& claim, ir::Scope scope, Space space);

}  // namespace atomcheck::symbolic
