#include "triage/causes.h"

#include <fmt/format.h>

#include "model/names.h"
#include "triage/clues.h"

namespace atomcheck::triage {
namespace {

std::string cause_of_out_of_bounds(const Clues& clues) {
  if (clues.evidence.input.space == Space::shared && clues.uses(".global")) {
    return "The code works on global memory only. If that is meant, say --space global.";
  }
  return cause_in_address(clues);
}

std::string cause_of(const Clues& clues) {
  switch (clues.evidence.violation.kind) {
    case Kind::wrong_value: return cause_of_wrong_value(clues);
    case Kind::wrong_return: return cause_of_wrong_return(clues);
    case Kind::lost_update:
    case Kind::not_linearizable: return cause_of_race(clues);
    case Kind::memory_order: return cause_of_broken_claim(clues);
    case Kind::neighbour_changed: return cause_of_changed_neighbour(clues);
    case Kind::out_of_bounds: return cause_of_out_of_bounds(clues);
    case Kind::misaligned: return cause_in_address(clues);
    case Kind::hang: return cause_of_hang(clues);
    case Kind::needs_padding:
      return "Allocate a multiple of 4 bytes, and the word is always inside.";
    case Kind::neighbour_canonicalised:
      return "The neighbour goes through float arithmetic, as when a packed add gives it a zero.";
    case Kind::stale_read: return "The call trusts a plain load. Make it volatile or relaxed.";
    case Kind::flushes_subnormals:
      return clues.uses(".add.f32") ? "The hardware's f32 atomic add does this in global memory."
                                    : "";
    case Kind::zero_sign:
      return is_min_or_max(clues.semantics.op) ? "A comparison takes -0 and +0 for equal." : "";
    case Kind::nan_order:
      return "What becomes of a NaN depends on its sign, or on which operand it is.";
    case Kind::nan_loses_value:
      return "A NaN operand replaces the cell's value, and the next number replaces the NaN.";
    case Kind::block_size:
      return "It is written for some sizes of block only. Name yours with --block-size.";
    case Kind::stray_bits: return "Cast the result to the cell's type before returning it.";
    case Kind::launch_shape:
    case Kind::undefined_behaviour:
    case Kind::trap:
    case Kind::assertion:
    case Kind::reassociates: break;
  }
  return "";
}

std::string replacement_for(const Semantics& semantics) {
  if (semantics.op == Op::exch) return "exchange";
  if (semantics.op == Op::cas) return "compare_exchange";
  if (facts(semantics.op).ties_lanes) return "fetch_update";
  const bool block = semantics.collective == Collective::block && semantics.op != Op::div;
  return fmt::format("{}_{}{}", block ? "block::reduce" : "fetch", name_of(semantics.op),
                     semantics.nan == NanRule::propagate ? "<atomcheck::Nan::propagate>" : "");
}

}  // namespace

std::string likely_cause(engine::Simulation& simulation, const Evidence& evidence,
                         std::span<const sim::Event> events) {
  if (is_scenario(evidence.input)) return cause_of_missed_write(simulation, evidence.input, events);
  std::string cause = cause_of(Clues(simulation, evidence, events));
  // The library needs padding too.
  if (cause.empty() || evidence.violation.kind == Kind::needs_padding) return cause;
  return fmt::format("{} atomcheck::{} in <atomcheck/atomics.cuh> replaces this atomic.", cause,
                     replacement_for(simulation.domain().semantics));
}

}  // namespace atomcheck::triage
