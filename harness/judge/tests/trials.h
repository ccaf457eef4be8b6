// Generates small histories of one cell for RapidCheck, and shrinks them.
#pragma once

#include <algorithm>
#include <sstream>

#include "judge/answer.h"
#include "judge/rules.h"
#include "model/names.h"
#include "oracle/oracle.h"
#include "support/tests/property.h"

namespace atomcheck::judge {

struct Trial {
  Cell cell() const { return {format, returns, initial, final, calls}; }

  Format format = Format::u8;
  Returns returns = Returns::old_value;
  Tolerance tolerance;
  Bits initial = 0;
  Bits final = 0;
  std::vector<Operation> calls;
};

inline std::string text_of(const Trial& trial) {
  std::ostringstream text;
  text << name_of(trial.format) << " returning " << name_of(trial.returns) << ", "
       << name_of(trial.tolerance.nan) << ", ulp " << trial.tolerance.ulp << ", from "
       << atomcheck::describe(trial.format, trial.initial) << " to "
       << atomcheck::describe(trial.format, trial.final);
  for (const Kind kind : every<Kind>()) {
    if (trial.tolerance.caveats.contains(kind)) text << ", " << name_of(kind);
  }
  for (const Operation& call : trial.calls) {
    text << "\n  thread " << call.thread << ": " << action_text({trial.format}, call) << " -> "
         << atomcheck::describe(trial.format, call.returned) << " in " << call.start << ".."
         << call.end;
  }
  return text.str();
}

inline constexpr std::array value_caveats{Kind::zero_sign, Kind::flushes_subnormals,
                                          Kind::nan_order, Kind::neighbour_canonicalised};

class Random {
 public:
  explicit Random(const rc::Random& random) : random_(random) {}

  std::uint64_t below(std::uint64_t bound) { return random_.next() % bound; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }

  template <typename Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

  template <typename Element>
  void shuffle(std::vector<Element>& elements) {
    for (std::size_t left = elements.size(); left > 1; --left) {
      std::swap(elements[left - 1], elements[below(left)]);
    }
  }

  Bits value(Format format, std::uint64_t family) {
    if (format == Format::boolean) return below(2);
    if (family == 0) return random_.next() & mask_of(format);
    const std::int64_t sign = one_in(3) ? -1 : 1;
    const auto small = static_cast<std::int64_t>(below(6));
    if (family == 1 || !is_float(format)) return oracle::from_scaled(format, sign * small);
    const int binade = static_cast<int>(below(24)) - 12;
    if (family == 2) return oracle::from_scaled(format, sign, binade);
    if (family == 3) return oracle::from_scaled(format, sign * (2040 + small), binade / 2);
    const Bits one = oracle::from_scaled(format, 1);
    const std::array edges{Bits{0},
                           Bits{0},
                           Bits{1},
                           smallest_normal(format) - 1,
                           smallest_normal(format),
                           one - 1,
                           one,
                           infinity(format) - 1,
                           infinity(format),
                           quiet_nan(format) + 1};
    return pick(edges) | (sign < 0 ? sign_bit(format) : 0);
  }

 private:
  rc::Random random_;
};

inline constexpr std::uint64_t value_families = 6;

inline Op draw_op(Random& rng, Format format) {
  const Op op = rng.pick(every<Op>());
  return has_meaning(format, op) && has_lane_arithmetic({format, op}) ? op : draw_op(rng, format);
}

// Runs the calls in the order given, and leaves a legal history. Call `lost` stores nothing.
inline void perform(Trial& trial, Random& rng, bool lenient, std::size_t lost = ~std::size_t{0}) {
  const Rules rules(trial.cell(), trial.tolerance);
  std::vector<Bits> results;
  Bits held = trial.initial;
  for (std::size_t index = 0; index < trial.calls.size(); ++index) {
    Operation& call = trial.calls[index];
    Bits next = oracle::apply(trial.format, call.op, held, call.operand, call.expected,
                              trial.tolerance.nan);
    if (lenient) {
      rules.results(call, rules.canonical(held), results);
      next = rng.pick(results);
    }
    call.returned = trial.returns == Returns::old_value ? held : next;
    if (index != lost) held = next;
  }
  trial.final = held;
}

// Calls in the order in which they take effect, not yet performed.
inline Trial draw_calls(Random& rng, bool with_caveats) {
  Trial trial;
  trial.format =
      rng.pick(std::array{Format::f16, Format::f16, Format::f16, Format::bf16, Format::f64,
                          Format::i8, Format::u8, Format::u64, Format::boolean});
  trial.returns = rng.pick(std::vector{Returns::old_value, Returns::new_value, Returns::none});
  trial.tolerance.nan = rng.pick(every<NanRule>());
  if (with_caveats) {
    for (const Kind kind : value_caveats) {
      if (rng.one_in(2)) trial.tolerance.caveats.insert(kind);
    }
    if (rng.one_in(2)) trial.tolerance.caveats.insert(Kind::stale_read);
    trial.tolerance.ulp = rng.one_in(10) ? 1 : 0;
  }
  const std::uint64_t family = rng.below(value_families);
  const std::uint64_t threads = rng.one_in(3) ? 1000 : 1 + rng.below(4);
  const bool timed = rng.one_in(2);
  const bool mixed = rng.one_in(8);
  const Op op = draw_op(rng, trial.format);
  trial.initial = rng.value(trial.format, family);
  trial.calls.resize(1 + rng.below(5));
  std::uint64_t now = 10;
  for (Operation& call : trial.calls) {
    call = {.thread = rng.below(threads), .op = mixed ? draw_op(rng, trial.format) : op};
    call.operand = rng.value(trial.format, family);
    call.expected = rng.one_in(2) ? trial.initial : rng.value(trial.format, family);
    if (call.op == Op::div && !is_float(trial.format)) call.operand = 1 + rng.below(3);
    now += 2;
    if (timed) call.start = now - rng.below(6);
    if (timed) call.end = now + rng.below(6);
  }
  return trial;
}

inline void corrupt(Trial& trial, Random& rng) {
  Operation& call = trial.calls[rng.below(trial.calls.size())];
  Operation& other = trial.calls[rng.below(trial.calls.size())];
  Bits& victim = rng.one_in(2) ? trial.final : call.returned;
  switch (rng.below(6)) {
    case 0: victim = other.returned; break;
    case 1: victim = rng.value(trial.format, rng.below(value_families)); break;
    case 2: victim ^= trial.format == Format::boolean ? 1 : sign_bit(trial.format); break;
    case 3: perform(trial, rng, false, rng.below(trial.calls.size())); break;
    case 4:
      if (trial.returns == Returns::none) break;
      std::swap(call.start, other.start);
      std::swap(call.end, other.end);
      [[fallthrough]];
    default:
      // Times stay true to the order of a thread's calls where only the final value is judged.
      if (trial.returns != Returns::none || call.start == 0) rng.shuffle(trial.calls);
  }
}

// Up to 40 calls of float arithmetic, each from a thread of its own, that return nothing.
inline Trial draw_reduction(Random& rng) {
  Trial trial{.format = rng.pick(std::array{Format::f16, Format::bf16, Format::f32, Format::f64}),
              .returns = Returns::none};
  const Op op = rng.pick(std::array{Op::add, Op::sub, Op::mul, Op::div});
  const std::uint64_t family = rng.below(value_families);
  trial.initial = rng.value(trial.format, family);
  for (std::uint64_t left = 2 + rng.below(rng.one_in(8) ? 39 : 5); left > 0; --left) {
    trial.calls.push_back({.thread = left, .op = op, .operand = rng.value(trial.format, family)});
  }
  return trial;
}

// RapidCheck finds this by its name.
inline void showValue(const Trial& trial, std::ostream& stream) {  // NOLINT(*-identifier-naming)
  stream << text_of(trial);
}

// Each has one call or caveat fewer, or one value made zero.
inline rc::Seq<Trial> smaller_trials(const Trial& trial) {
  std::vector<Trial> smaller;
  const auto copy = [&]() -> Trial& { return smaller.emplace_back(trial); };
  for (std::size_t index = 0; index < trial.calls.size(); ++index) {
    if (trial.calls.size() > 1) {
      std::vector<Operation>& calls = copy().calls;
      calls.erase(calls.begin() + static_cast<std::ptrdiff_t>(index));
    }
    for (const auto value : {&Operation::operand, &Operation::expected, &Operation::returned}) {
      const bool is_divisor = value == &Operation::operand && trial.calls[index].op == Op::div;
      if (trial.calls[index].*value != 0 && !is_divisor) copy().calls[index].*value = 0;
    }
  }
  for (const Kind kind : every<Kind>()) {
    if (trial.tolerance.caveats.contains(kind)) copy().tolerance.caveats.erase(kind);
  }
  if (trial.initial != 0) copy().initial = 0;
  if (trial.final != 0) copy().final = 0;
  return rc::seq::fromContainer(std::move(smaller));
}

inline rc::Gen<Trial> trials_from(const std::function<Trial(Random&)>& draw) {
  return [draw](const rc::Random& random, int /*size*/) {
    Random rng(random);
    return rc::shrinkable::shrinkRecur(draw(rng), smaller_trials);
  };
}

// A third are legal by construction, and the others are corrupted.
inline rc::Gen<Trial> histories(bool with_caveats) {
  return trials_from([with_caveats](Random& rng) {
    Trial trial = draw_calls(rng, with_caveats);
    perform(trial, rng, with_caveats);
    if (!rng.one_in(3)) corrupt(trial, rng);
    return trial;
  });
}

}  // namespace atomcheck::judge
