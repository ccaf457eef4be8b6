// Loops that only pass the time, as back-off does. Such a loop is replaced by any state that it can
// leave, once it is shown to end.
#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "symbolic/distance.h"
#include "symbolic/executor.h"
#include "symbolic/generalisation.h"

namespace atomcheck::symbolic {
namespace {

// A loop that ends so soon, whatever the values, may be a calculation, and is simply run.
constexpr unsigned most_plain_turns = 64;

// In ticks. A waiting thread is taken to read the clock at least this often.
constexpr Bits clock_gap = Bits{1} << 28;
constexpr std::size_t most_clock_origins = 4;

// The same comparison in the real first turn, and in any two turns in a row.
struct Progression {
  Type type;
  Comparison real;
  Comparison first;
  Comparison second;
};

// The integer comparisons that each of the three turns makes once, last first.
std::vector<Progression> progressions(const ir::Program& program, const Path& real,
                                      const Path& first, const Path& second) {
  std::vector<Progression> all;
  for (const Comparison& comparison : std::views::reverse(first.comparisons)) {
    const ir::Label label = comparison.instruction;
    const auto makes_once = [&](const Path& path) {
      return std::ranges::count(path.comparisons, label, &Comparison::instruction) == 1;
    };
    const auto in = [&](const Path& path) {
      return *std::ranges::find(path.comparisons, label, &Comparison::instruction);
    };
    const Type type = std::get<ir::Compute>(program.code[label].action).type;
    if (!ir::is_float(type) && makes_once(real) && makes_once(first) && makes_once(second))
      all.push_back({type, in(real), comparison, in(second)});
  }
  return all;
}

// A value that rises or falls on every turn runs out of room.
bool is_monotonic(Solver& solver, const Progression& seen, Term goes_on_twice) {
  const unsigned width = ir::width_of(seen.type);
  const Type signed_type = width == 64 ? Type::s64 : width == 32 ? Type::s32 : Type::s16;
  for (const auto& [before, after] :
       {std::pair(seen.first.left, seen.second.left), {seen.first.right, seen.second.right}}) {
    if (before == after) continue;
    for (const Type order : {seen.type, signed_type}) {
      if (!solver.may_hold(goes_on_twice & !apply(Primitive::less, order, before, after)) ||
          !solver.may_hold(goes_on_twice & !apply(Primitive::less, order, after, before))) {
        return true;
      }
    }
  }
  return false;
}

// A difference that moves by a constant reaches 0, if it starts as a multiple of that step's lowest
// bit.
bool reaches_equality(Solver& solver, const Progression& seen, Term goes_on, Term really_goes_on) {
  const unsigned width = ir::width_of(seen.type);
  const auto gap = [&](const Comparison& turn) {
    return apply(Primitive::sub, seen.type, turn.left, turn.right);
  };
  const Term step = distance(gap(seen.first), gap(seen.second), width);
  if (!step->is_constant() || step->is(0) || solver.may_hold(goes_on & equal(gap(seen.first), 0)))
    return false;
  return !solver.may_hold(really_goes_on &
                          !equal(gap(seen.real) & ((step->value & (0 - step->value)) - 1), 0));
}

// The loop cannot go on in some stretch of time, after the last reading before it, that is too long
// to be missed.
bool runs_out_of_time(Solver& solver, const Path& entry, const Path& turned, Term goes_on) {
  if (entry.clock_reads.empty() || turned.clock_reads.size() <= entry.clock_reads.size() ||
      turned.clock_reads.front() != entry.clock_reads.front())
    return false;
  const Term last = entry.clock_reads.back();
  const std::span before =
      std::span(entry.clock_reads).last(std::min(entry.clock_reads.size(), most_clock_origins));
  Term times = at_most(last, Bits{1} << 62);
  for (const Term earlier : before)
    times = times & at_most(earlier, last) & at_most(last - earlier, clock_gap);
  return std::ranges::any_of(std::array{2 * clock_gap, Bits{1} << 40}, [&](Bits wait) {
    Term is_late = times;
    for (const Term now : std::span(turned.clock_reads).subspan(entry.clock_reads.size())) {
      is_late = is_late & at_most(now - (last + wait), 2 * clock_gap);
    }
    return !solver.may_hold(goes_on & is_late);
  });
}

}  // namespace

Executor::Turn Executor::turn(Path path, ir::Label head) {
  const ir::Label outer = std::exchange(delay_head_, head);
  const unsigned waits = path.waits;
  const std::size_t accesses = path.accesses.size();
  path.steps = 0;
  path.comparisons.clear();
  Turn turn;
  for (Path& next : run(std::move(path), {})) {
    if (next.stage == Stage::paused) next.stage = Stage::running;
    turn.uses_memory |= next.waits != waits || next.accesses.size() != accesses;
    (next.stage == Stage::running && next.next == head ? turn.again : turn.left)
        .push_back(std::move(next));
  }
  delay_head_ = outer;
  return turn;
}

// Most loops end whatever came before them, which is much quicker to show.
bool Executor::comes_to_an_end(const Path& entry, const Path& general) {
  const ir::Label head = entry.next;
  const Paths real = turn(entry, head).again;
  const Paths first = turn(general, head).again;
  const bool is_simple = real.size() == 1 && first.size() == 1;
  const Paths second = is_simple ? turn(first[0], head).again : Paths();
  if (real.empty() || (is_simple && second.empty())) return true;

  for (const std::size_t skipped : {entry.facts.size(), std::size_t{0}}) {
    const auto facts_of = [&](const Path& path) {
      return all_of(path.terms(), std::span(path.facts).subspan(skipped));
    };
    for (const Progression& seen : second.size() == 1
                                       ? progressions(program_, real[0], first[0], second[0])
                                       : std::vector<Progression>()) {
      if (reaches_equality(solver_, seen, facts_of(first[0]), facts_of(real[0])) ||
          is_monotonic(solver_, seen, facts_of(second[0])))
        return true;
    }
    if (std::ranges::all_of(first, [&](const Path& turned) {
          return runs_out_of_time(solver_, entry, turned, facts_of(turned));
        })) {
      survey_.assumptions.insert(
          "the clock advances, and a waiting thread reads it at least once in 2^28 ticks");
      return true;
    }
  }
  return false;
}

// The paths that leave the loop at whose head `entry` stands. Nothing if a generic address turns
// out not to be local, so that it is a retry loop after all.
std::optional<Paths> Executor::leave(const Path& entry) {
  const ir::Label head = entry.next;
  Turn plain{only(entry)};
  for (unsigned count = 0;
       count < most_plain_turns && plain.again.size() == 1 && plain.left.empty(); ++count) {
    plain = turn(std::move(plain.again[0]), head);
    if (plain.uses_memory) return std::nullopt;
    if (plain.again.empty()) return std::move(plain.left);
  }

  Generalisation general(entry);
  Turn any;
  do {
    any = turn(general.state(), head);
    if (any.uses_memory) return std::nullopt;
  } while (general.include(any.again));
  // Every round that a call can really make is checked on some path.
  if (entry.pursuit == Pursuit::check && !comes_to_an_end(entry, general.state()))
    return only(stuck(entry, "it has a delay loop that may never end"));
  for (Path& path : any.left) path.comparisons.clear();
  return std::move(any.left);
}

// Whatever state it starts from.
bool Executor::always_ends(const Path& entry) {
  const std::pair loop(entry.next, entry.caller);  // it may read its lane's number
  if (!survey_.delay_always_ends.contains(loop)) {
    Path any = entry;
    any.facts.clear();
    any.facts_checked = 0;
    any.pinned.clear();
    any.clock_reads.clear();
    any.pursuit = Pursuit::check;
    for (const ir::Register index : code_.live_at(entry.next))
      any.registers[index] = any.unknowns.next(64);
    const std::optional<Paths> left = leave(any);
    survey_.delay_always_ends[loop] = left && std::ranges::all_of(*left, [](const Path& each) {
                                        return each.stage == Stage::running;
                                      });
  }
  return survey_.delay_always_ends.at(loop);
}

Paths Executor::delay(Path entry) {
  const std::optional<ir::Label> exit = code_.exit_of_idle_loop(entry.next);
  if (exit && always_ends(entry)) {
    entry.next = *exit;
  } else if (std::optional<Paths> left = leave(entry)) {
    return std::move(*left);
  } else {
    code_.rule_out_as_delay(entry.next);
  }
  return only(std::move(entry));
}

}  // namespace atomcheck::symbolic
