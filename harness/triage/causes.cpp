#include "triage/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "model/names.h"
#include "oracle/oracle.h"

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

class Diagnosis {
 public:
  Diagnosis(const engine::Target& target, const Evidence& evidence,
            std::span<const sim::Event> events)
      : target_(target),
        evidence_(evidence),
        events_(events),
        semantics_(target.probe.semantics),
        lane_(lane_format(semantics_.format)) {
    const Case& input = evidence.input;
    const Violation& violation = evidence.violation;
    const Call& call = input.calls[violation.calls.empty() ? 0 : violation.calls[0]];
    cell_ = offset_of(input, semantics_.format, call.index);
    const std::int64_t within = violation.offset - cell_;
    const bool is_inside = within >= 0 && within < bytes_of(semantics_.format);
    const auto lane = static_cast<unsigned>(is_inside ? within / bytes_of(lane_) : 0);
    old_ = lane_of(semantics_.format, load(input.initial, cell_, semantics_.format), lane);
    operand_ = lane_of(semantics_.format, call.operand, lane);
    observed_ = static_cast<Bits>(violation.observed.value_or(0));
  }

  std::string cause() const {
    switch (evidence_.violation.kind) {
      case Kind::wrong_value: return wrong_value();
      case Kind::wrong_return: return wrong_return();
      case Kind::lost_update:
      case Kind::not_linearizable: return race();
      case Kind::neighbour_changed: return neighbour_changed();
      case Kind::out_of_bounds: return out_of_bounds();
      case Kind::misaligned: return too_wide();
      case Kind::hang: return hang();
      case Kind::needs_padding:
        return "Allocate a multiple of 4 bytes, and the word is always inside.";
      case Kind::neighbour_canonicalised:
        return "The neighbour goes through float arithmetic, as when a packed add gives it a zero.";
      case Kind::stale_read: return "The call trusts a plain load. Make it volatile or relaxed.";
      case Kind::flushes_subnormals:
        return uses(".add.f32") ? "The hardware's f32 atomic add does this in global memory." : "";
      case Kind::zero_sign:
        return is_min_or_max(semantics_.op) ? "A comparison takes -0 and +0 for equal." : "";
      case Kind::nan_order:
        return "What becomes of a NaN depends on its sign, or on which operand it is.";
      case Kind::block_size:
        return "It is written for some sizes of block only. Name yours with --block-size.";
      case Kind::launch_shape:
      case Kind::nan_loses_value:
      case Kind::memory_order:
      case Kind::undefined_behaviour:
      case Kind::trap:
      case Kind::assertion:
      case Kind::reassociates: break;
    }
    return "";
  }

 private:
  bool uses(std::string_view modifier) const {
    return std::ranges::any_of(target_.probe.tested, [&](const TestedInstruction& tested) {
      return tested.instruction.find(modifier) != std::string::npos;
    });
  }

  template <typename Predicate>
  bool any_event(Predicate predicate) const {
    return std::ranges::any_of(events_, predicate);
  }

  bool gives(Format format, Op op, Bits left, Bits right) const {
    return has_lane_arithmetic(semantics_) && has_meaning(format, op) &&
           oracle::is_defined(format, op, left, right) &&
           oracle::apply(format, op, left, right) == observed_;
  }

  std::string too_wide() const {
    const std::uint32_t size = bytes_of(semantics_.format);
    const auto wide = std::ranges::find_if(events_, [&](const sim::Event& event) {
      return event.variable.empty() && event.size > size &&
             (event.size > 4 || event.offset % 4 != 0);
    });
    if (wide == events_.end() && evidence_.violation.kind != Kind::misaligned) return "";
    return fmt::format(
        "The pointer is cast to a type wider than the {}-byte cell. Use a word of the cell's size, "
        "or round the address down and pick the lane.",
        size);
  }

  // The operand as a whole number, if it is a small one.
  std::optional<Bits> operand_as_integer() const {
    for (int number = -100; number <= 100; ++number) {
      if (oracle::from_scaled(lane_, number) == operand_)
        return static_cast<Bits>(number) & mask_of(lane_);
    }
    return std::nullopt;
  }

  bool goes_through_f32() const {
    const double right =
        std::bit_cast<double>(static_cast<Bits>(evidence_.violation.expected.value_or(0)));
    const auto narrowed = static_cast<double>(static_cast<float>(right));
    return lane_ == Format::f64 && std::bit_cast<Bits>(narrowed) == observed_;
  }

  std::string wrong_float() const {
    const Op op = semantics_.op;
    const Format raw = integer_like(lane_, false);
    if (is_min_or_max(op) && (uses(".max.") || uses(".min."))) {
      if (operand_ == 0 && (old_ & sign_bit(lane_)) == 0) {
        return "Floats are compared as integers, and +0 is taken for negative. Branch on the sign "
               "bit.";
      }
      return operand_ == sign_bit(lane_)
                 ? "Floats are compared as integers, and -0 has its sign bit set although it is "
                   ">= 0. Branch on the sign bit."
                 : "Floats are compared as integers, but negative floats sort the other way.";
    }
    if (goes_through_f32())
      return "The double goes through float, as in fmaxf where fmax was meant.";
    const std::optional<Bits> whole = operand_as_integer();
    if (observed_ != old_ && whole && *whole != 0 && gives(raw, op, old_, *whole)) {
      return "The cell's bits are used as an integer. Reinterpret them as a float before the "
             "arithmetic, and the result as bits after it.";
    }
    const auto expected = static_cast<Bits>(evidence_.violation.expected.value_or(0));
    if (observed_ != old_ && std::max(observed_, expected) - std::min(observed_, expected) <= 2) {
      return "The result is rounded twice, rounded another way, or approximate. --ulp allows that.";
    }
    return "";
  }

  std::string wrong_value() const {
    const Op op = semantics_.op;
    const bool wrote = any_event([](const sim::Event& event) { return event.written.has_value(); });
    if (observed_ == old_ && !wrote && target_.probe.tested.empty()) {
      return fmt::format("The code that is compiled for {} stores nothing.", name_of(target_.arch));
    }
    if (std::string cause = too_wide(); !cause.empty()) return cause;
    if (!has_lane_arithmetic(semantics_)) return "";
    if (lane_ == Format::boolean && observed_ > 1) return "Bools are added as integers. Use or.";
    if (std::string cause = is_float(lane_) ? wrong_float() : ""; !cause.empty()) return cause;
    if (!is_float(lane_) && lane_ != Format::boolean &&
        gives(integer_like(lane_, !facts(lane_).is_signed), op, old_, operand_)) {
      return "The values are taken with the wrong signedness.";
    }
    if (observed_ == old_ && !wrote && !events_.empty()) {
      return "The call returns early without storing. Its test for that does not suit this op.";
    }
    if (gives(lane_, op, operand_, old_)) return "The operands are swapped.";
    if (semantics_.collective == Collective::block && target_.subject.block_size == 0) {
      return "If the call works with one block size only, give it with --block-size.";
    }
    return "";
  }

  std::string wrong_return() const {
    if (!has_lane_arithmetic(semantics_)) return too_wide();
    if (semantics_.returns == Returns::old_value && gives(lane_, semantics_.op, old_, operand_)) {
      return "It returns the new value. If that is meant, say --returns new.";
    }
    if (semantics_.returns == Returns::new_value && observed_ == old_) {
      return "It returns the old value, so --returns new does not describe it.";
    }
    if (is_float(lane_) && width_of(lane_) < 64 &&
        observed_ == oracle::from_scaled(lane_, static_cast<std::int64_t>(old_))) {
      return "The old bits are converted to a float as a number. Reinterpret them instead.";
    }
    if (cell_ % 4 != 0 && observed_ == load(evidence_.input.initial, cell_ / 4 * 4, lane_)) {
      return "It returns the lowest lane of the word. Shift the old word down to the target's "
             "lane.";
    }
    return too_wide();
  }

  std::string neighbour_changed() const {
    if (std::string cause = too_wide(); !cause.empty()) return cause;
    if (evidence_.input.calls.size() > 1 && semantics_.collective == Collective::none) {
      if (uses(".add") && !uses(".cas") && !uses(".exch")) {
        return "A carry spills into the other lane, where calls see it before it is taken back.";
      }
      return "The whole word is written back from an old copy, which undoes a neighbour's write.";
    }
    const bool sets_high_bits = any_event([](const sim::Event& event) {
      return event.size == 4 && event.written && *event.written >> 24 == 0xff;
    });
    if (sets_high_bits && !is_float(lane_)) {
      return "A negative result is sign-extended into the word. Mask it before shifting it in.";
    }
    return uses(".cas")
               ? "The new word does not keep the other lanes. Check the mask and the shift."
               : "The op is done on the whole word, so it spills into the other lanes.";
  }

  std::string out_of_bounds() const {
    if (std::string cause = too_wide(); !cause.empty()) return cause;
    if (evidence_.input.space == Space::shared && uses(".global")) {
      return "The code works on global memory only. If that is meant, say --space global.";
    }
    return "";
  }

  std::string race() const {
    if (target_.probe.tested.empty()) {
      return fmt::format("The code that is compiled for {} is a plain read and write.",
                         name_of(target_.arch));
    }
    if (uses(".cta") && evidence_.input.blocks > 1) {
      return "The atomic has block scope, but two blocks share the cell. If they never do, say "
             "--scope block.";
    }
    if (any_event([](const sim::Event& event) { return event.stale; }) &&
        any_event([](const sim::Event& event) { return !event.variable.empty(); })) {
      return "A load inside the lock sees an old value. Call __threadfence() after taking the lock "
             "and before releasing it; volatile does not replace that.";
    }
    if (uses(".exch") && !uses(".cas") && semantics_.op != Op::exch) {
      return "The cell is exchanged for a placeholder, which other calls then take for its value.";
    }
    if (gives_up_after_failing()) {
      return "A compare-and-swap fails and is not retried. Loop until the bits that come back are "
             "the bits that were expected.";
    }
    return "";
  }

  bool gives_up_after_failing() const {
    std::map<std::uint32_t, bool> last_failed;
    for (const sim::Event& event : events_) {
      if (event.kind == sim::EventKind::returns && last_failed[event.thread]) return true;
      if (event.kind == sim::EventKind::atomic)
        last_failed[event.thread] = event.expected && !event.written;
    }
    return false;
  }

  std::string hang() const {
    const Case& input = evidence_.input;
    if (input.calls.size() == 1 && (is_nan(lane_, old_) || is_nan(lane_, operand_))) {
      return "The loop compares floats, and a NaN never equals itself. Compare the bits.";
    }
    if (evidence_.trial.deadlocked) {
      return "A barrier or a warp collective waits for threads that never come. If all of them "
             "always call together, say --collective.";
    }
    const auto last = std::ranges::find(events_.rbegin(), events_.rend(), sim::EventKind::atomic,
                                        &sim::Event::kind);
    if (last == events_.rend()) return "";
    if (last->variable.empty() && last->expected && !last->written) {
      return "The retry never takes up the value that the failed compare-and-swap returned.";
    }
    if (target_.arch.number < 70 && input.threads_per_block > 1) {
      return "Below sm_70 a warp runs in lock step, so the lane that holds the lock waits for the "
             "lanes that spin on it. Release the lock inside the loop, or use no lock.";
    }
    return "";
  }

  const engine::Target& target_;
  const Evidence& evidence_;
  std::span<const sim::Event> events_;
  const Semantics& semantics_;
  Format lane_;
  std::uint32_t cell_ = 0;
  Bits old_ = 0;
  Bits operand_ = 0;
  Bits observed_ = 0;
};

std::string replacement_for(const Semantics& semantics) {
  if (semantics.op == Op::exch) return "exchange";
  if (semantics.op == Op::cas) return "compare_exchange";
  if (facts(semantics.op).ties_lanes) return "fetch_update";
  const bool block = semantics.collective == Collective::block && semantics.op != Op::div;
  return fmt::format("{}_{}{}", block ? "block::reduce" : "fetch", name_of(semantics.op),
                     semantics.nan == NanRule::propagate ? "<atomcheck::Nan::propagate>" : "");
}

}  // namespace

std::string likely_cause(const engine::Target& target, const Evidence& evidence,
                         std::span<const sim::Event> events) {
  std::string cause = Diagnosis(target, evidence, events).cause();
  // The library needs padding too.
  if (cause.empty() || evidence.violation.kind == Kind::needs_padding) return cause;
  return fmt::format("{} atomcheck::{} in <atomcheck/atomics.cuh> replaces this atomic.", cause,
                     replacement_for(target.probe.semantics));
}

}  // namespace atomcheck::triage
