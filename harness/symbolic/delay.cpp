// Loops that only pass the time, as back-off does. Such a loop is replaced by any state that it can
// leave, once it is shown to end.
#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "ir/flow.h"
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

bool may_pass_time(const ir::Action& action) {
  if (const std::optional<Request> request = request_of(action)) {
    const ir::Space space = request->address.space;
    return request->atomic == nullptr && (space == ir::Space::local || space == ir::Space::generic);
  }
  return std::holds_alternative<ir::Compute>(action) ||
         std::holds_alternative<ir::Branch>(action) ||
         std::holds_alternative<ir::ReadSpecial>(action) ||
         std::holds_alternative<ir::Yield>(action) || std::holds_alternative<ir::Fence>(action);
}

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
  if (entry.clock_reads.empty() || turned.clock_reads.size() == entry.clock_reads.size())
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

// The loop's instructions, if it has no effect and none of its registers is read afterwards.
const std::vector<bool>* Executor::delay_at(ir::Label head) {
  if (!is_head_[head]) return nullptr;
  const auto [entry, is_new] = delays_.try_emplace(head);
  if (!is_new) return entry->second ? &*entry->second : nullptr;

  std::vector<bool> body = ir::loop_at(program_, head);
  std::set<ir::Register> written;
  std::set<ir::Label> exits;
  for (ir::Label label = 0; label < body.size(); ++label) {
    if (!body[label]) continue;
    if (!may_pass_time(program_.code[label].action)) return nullptr;
    written.insert(ir::dataflow_of(program_.code[label].action).writes);
    for (const ir::Label next : ir::successors_of(program_, label)) {
      if (!body[next]) exits.insert(next);
    }
  }
  written.erase(ir::no_register);
  for (const ir::Label exit : exits) {
    if (std::ranges::any_of(written, [&](ir::Register index) { return is_live(exit, index); }))
      return nullptr;
  }
  return &entry->second.emplace(std::move(body));
}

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

// The paths that leave the loop at whose head `entry` stands.
Paths Executor::delay(const Path& entry) {
  const ir::Label head = entry.next;
  // A generic address turns out not to be local, so it is a retry loop after all.
  const auto give_up = [&] {
    delays_[head].reset();
    return only(entry);
  };
  Turn plain{only(entry)};
  for (unsigned count = 0;
       count < most_plain_turns && plain.again.size() == 1 && plain.left.empty(); ++count) {
    plain = turn(std::move(plain.again[0]), head);
    if (plain.uses_memory) return give_up();
    if (plain.again.empty()) return std::move(plain.left);
  }

  Generalisation general(entry);
  Turn any;
  do {
    any = turn(general.state(), head);
    if (any.uses_memory) return give_up();
  } while (general.include(any.again));
  // Every round that a call can really make is checked on some path.
  if (entry.pursuit == Pursuit::check && !comes_to_an_end(entry, general.state()))
    return only(stuck(entry, "it has a delay loop that may never end"));
  for (Path& path : any.left) path.comparisons.clear();
  return std::move(any.left);
}

}  // namespace atomcheck::symbolic
