// Mistakes in what a call computes, stores or returns when it runs alone.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "model/names.h"
#include "oracle/oracle.h"
#include "support/text.h"
#include "triage/clues.h"

namespace atomcheck::triage {
namespace {

// The integer format of the same size.
Format integer_like(Format lane, bool is_signed) {
  const std::vector<Format> formats = every<Format>();
  return *std::ranges::find_if(formats, [&](Format other) {
    return !is_float(other) && bytes_of(other) == bytes_of(lane) &&
           facts(other).is_signed == is_signed;
  });
}

std::optional<Bits> result_in(Format format, Op op, Bits left, Bits right) {
  if (!has_meaning(format, op) || !oracle::is_defined(format, op, left, right)) return std::nullopt;
  return oracle::apply(format, op, left, right);
}

// Whether the counterexample, and every other call for which `guess` has an answer, stores that.
template <typename Guess>
bool always_stores(const Clues& clues, Guess guess) {
  return guess(clues.old, clues.operand) == clues.observed &&
         clues.always([&](const LoneCall& call) {
           const std::optional<Bits> guessed = guess(call.old, call.operand);
           return guessed.value_or(call.stored) == call.stored;
         });
}

// The operand as a whole number, if it is a small one.
std::optional<Bits> as_small_integer(Format lane, Bits operand) {
  for (int number = -100; number <= 100; ++number) {
    if (oracle::from_scaled(lane, number) == operand)
      return static_cast<Bits>(number) & mask_of(lane);
  }
  return std::nullopt;
}

bool fits_in_f32(Bits f64) {
  const auto value = std::bit_cast<double>(f64);
  return std::bit_cast<Bits>(static_cast<double>(static_cast<float>(value))) == f64;
}

std::string changed_nan(const Clues& clues) {
  if (!is_nan(clues.lane, clues.expected) || !is_nan(clues.lane, clues.observed)) return "";
  return "A NaN's bits change on the way, as they do when a value is converted to float and back. "
         "Move the bits, not the number.";
}

// A min or max can only store one of the values that it was given.
std::string leaked_identity(const Clues& clues) {
  const auto is_given = [&](const Call& call) {
    return std::ranges::any_of(Fields(clues.semantics.format), [&](const Field& part) {
      return part.in(call.operand) == clues.observed;
    });
  };
  if (!is_min_or_max(clues.semantics.op) || clues.observed == clues.old ||
      std::ranges::any_of(clues.evidence.input.calls, is_given)) {
    return "";
  }
  constexpr Bits flt_min_as_f64 = Bits{1023 - 126} << 52;
  const bool is_flt_min = clues.observed == smallest_normal(clues.lane) ||
                          (clues.lane == Format::f64 && clues.observed == flt_min_as_f64);
  if (is_float(clues.lane) && is_flt_min && clues.semantics.op == Op::max) {
    return "The maximum starts from FLT_MIN or its like, which is the smallest positive number and "
           "not the lowest one. Start from -INFINITY.";
  }
  if (!is_float(clues.lane) || magnitude(clues.lane, clues.observed) + 1 != infinity(clues.lane)) {
    return "";
  }
  return "It starts from the largest finite number, which hides an infinity. Start from INFINITY, "
         "with the right sign.";
}

std::string compared_as_integers(const Clues& clues) {
  const bool by_integer_atomic = std::ranges::any_of(clues.events, [&](const sim::Event& event) {
    const std::string& opcode = clues.opcode_of(event);
    return clues.is_on_cell(event) && (contains(opcode, ".max.") || contains(opcode, ".min."));
  });
  if (!is_min_or_max(clues.semantics.op) || !by_integer_atomic) return "";
  const Bits sign = sign_bit(clues.lane);
  if (clues.operand == 0 && (clues.old & sign) == 0) {
    return "Floats are compared as integers, and +0 is taken for negative. Branch on the sign bit.";
  }
  if (clues.operand == sign) {
    return "Floats are compared as integers, and -0 has its sign bit set although it is >= 0. "
           "Branch on the sign bit.";
  }
  if (((clues.old | clues.operand) & sign) == 0) return "";
  return "Floats are compared as integers, but negative floats sort the other way.";
}

std::string wrong_float(const Clues& clues) {
  const Op op = clues.semantics.op;
  const Format lane = clues.lane;
  if (std::string cause = compared_as_integers(clues); !cause.empty()) return cause;
  const auto is_narrowed = [](const LoneCall& call) {
    return call.stored == call.old || fits_in_f32(call.stored);
  };
  if (lane == Format::f64 && !fits_in_f32(clues.expected) && fits_in_f32(clues.observed) &&
      clues.observed != clues.old && clues.always(is_narrowed)) {
    return "The double goes through float, as in fmaxf where fmax was meant.";
  }
  const std::optional<Bits> whole = as_small_integer(lane, clues.operand);
  if (clues.observed != clues.old && whole.value_or(0) != 0 &&
      result_in(integer_like(lane, false), op, clues.old, *whole) == clues.observed) {
    return "The cell's bits are used as an integer. Reinterpret them as a float before the "
           "arithmetic, and the result as bits after it.";
  }
  const auto is_near = [](Bits a, Bits b) { return std::max(a, b) - std::min(a, b) <= 2; };
  const auto is_nearly_right = [&](const LoneCall& call) {
    return is_near(call.stored, oracle::apply(lane, op, call.old, call.operand));
  };
  if (is_arithmetic(op) && clues.observed != clues.old && is_near(clues.observed, clues.expected) &&
      clues.always(is_nearly_right)) {
    return "The result is rounded twice, rounded another way, or approximate. --ulp allows that.";
  }
  return "";
}

}  // namespace

std::string cause_of_wrong_value(const Clues& clues) {
  const Op op = clues.semantics.op;
  const Format lane = clues.lane;
  const engine::Target& target = clues.simulation.target();
  const bool wrote = std::ranges::any_of(
      clues.events, [](const sim::Event& event) { return event.written.has_value(); });
  if (!wrote && !clues.events.empty() && clues.simulation.kernel().discards_result) {
    return "When the result is unused, nvcc deletes the atomic. Write asm volatile, with a "
           "\"memory\" clobber.";
  }
  if (clues.observed == clues.old && !wrote && target.probe.tested.empty()) {
    return fmt::format("The code that is compiled for {} stores nothing.", name_of(target.arch));
  }
  for (const auto seek : {cause_in_address, cause_in_steps}) {
    if (std::string cause = seek(clues); !cause.empty()) return cause;
  }
  if (!has_lane_arithmetic(clues.semantics)) return "";
  for (const auto seek : {changed_nan, leaked_identity}) {
    if (std::string cause = seek(clues); !cause.empty()) return cause;
  }
  if (lane == Format::boolean && clues.observed > 1) return "Bools are added as integers. Use or.";
  if (clues.evidence.input.calls.size() != 1) return "";
  if (std::string cause = is_float(lane) ? wrong_float(clues) : ""; !cause.empty()) return cause;

  const auto with_other_sign = [&](Bits old, Bits operand) {
    return result_in(integer_like(lane, !facts(lane).is_signed), op, old, operand);
  };
  if (!is_float(lane) && lane != Format::boolean && always_stores(clues, with_other_sign)) {
    return "The values are taken with the wrong signedness.";
  }
  if (always_stores(clues, [&](Bits old, Bits value) { return result_in(lane, op, value, old); })) {
    return "The operands are swapped.";
  }
  const bool only_read = !wrote && std::ranges::none_of(clues.events, [](const sim::Event& event) {
    return event.kind == sim::EventKind::atomic;
  });
  if (clues.observed == clues.old && only_read && !clues.events.empty()) {
    return "The call returns early without storing. Its test for that does not suit this op.";
  }
  return "";
}

std::string cause_of_wrong_return(const Clues& clues) {
  for (const auto seek : {cause_in_steps, cause_in_address}) {
    if (std::string cause = seek(clues); !cause.empty()) return cause;
  }
  if (!has_lane_arithmetic(clues.semantics)) return "";
  if (std::string cause = changed_nan(clues); !cause.empty()) return cause;
  const Returns returns = clues.semantics.returns;
  if (returns == Returns::old_value &&
      clues.always([](const LoneCall& call) { return call.returned == call.stored; })) {
    return "It returns the new value. If that is meant, say --returns new.";
  }
  if (returns == Returns::new_value &&
      clues.always([](const LoneCall& call) { return call.returned == call.old; })) {
    return "It returns the old value, so --returns new does not describe it.";
  }
  const Format lane = clues.lane;
  if (is_float(lane) && width_of(lane) < 64 && clues.old != 0 &&
      clues.observed == oracle::from_scaled(lane, static_cast<std::int64_t>(clues.old))) {
    return "The old bits are converted to a float as a number. Reinterpret them instead.";
  }
  const Case& input = clues.evidence.input;
  if (clues.cell % 4 != 0 && input.gap == Gap() &&
      clues.observed == load(input.initial, clues.cell / 4 * 4, lane)) {
    return "It returns the lowest lane of the word. Shift the old word down to the target's lane.";
  }
  return "";
}

}  // namespace atomcheck::triage
