// The values that a path's future can depend on: each lane's live registers, its local memory and
// its result.
#pragma once

#include <cstdint>
#include <limits>

#include "symbolic/code.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// Where a lane keeps a value.
struct Slot {
  static constexpr std::int64_t result = std::numeric_limits<std::int64_t>::min();

  unsigned caller = 0;
  ir::Label label = 0;      // where the lane stands
  std::int64_t number = 0;  // a register, -1 less the offset of a local byte, or a result's half
};

template <typename Visit>
void for_each_live_value(const Code& code, const Thread& thread, const Visit& visit) {
  if (thread.result) {
    visit(Slot{thread.caller, thread.next, Slot::result}, thread.result->low);
    visit(Slot{thread.caller, thread.next, Slot::result + 1}, thread.result->high);
  }
  if (thread.activity == Activity::ended) return;
  for (const ir::Register index : code.live_at(thread.next))
    visit(Slot{thread.caller, thread.next, index}, thread.registers[index]);
  thread.local.for_each([&](std::int64_t offset, Term value, unsigned) {
    visit(Slot{thread.caller, thread.next, -1 - offset}, value);
  });
}

template <typename Visit>
void for_each_live_value(const Code& code, const Path& path, const Visit& visit) {
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller)
    for_each_live_value(code, path.thread(caller), visit);
}

// Replaces each by what `change` makes of it. A lane in which none changes stays shared.
template <typename Change>
void change_live_values(const Code& code, Path& path, const Change& change) {
  std::vector<std::pair<Slot, Term>> changes;
  for_each_live_value(code, path, [&](const Slot& slot, Term value) {
    if (const Term changed = change(slot, value); changed != value)
      changes.emplace_back(slot, changed);
  });
  for (const auto& [slot, value] : changes) {
    Thread& thread = path.thread_to_change(slot.caller);
    if (slot.number >= 0) {
      thread.registers[slot.number] = value;
    } else if (slot.number > Slot::result + 1) {
      thread.local.set_value_of(-1 - slot.number, value);
    } else {
      (slot.number == Slot::result ? thread.result->low : thread.result->high) = value;
    }
  }
}

// The same for everything that a state holds.
template <typename Change>
void change_terms(const Code& code, Path& path, const Change& change) {
  const auto change_halves = [&](Wide& value) { value = {change(value.low), change(value.high)}; };
  change_live_values(code, path, [&](const Slot&, Term value) { return change(value); });
  if (path.undisturbed) {
    path.undisturbed->for_each([&](std::int64_t offset, Term value, unsigned) {
      path.undisturbed->set_value_of(offset, change(value));
    });
  }
  for (auto& [place, value] : path.other_cells) value = change(value);
  for (auto& [call, due] : path.due) change_halves(due);
  for (Access& access : path.accesses) {
    change_halves(access.target_before);
    change_halves(access.target_after);
  }
  for (Term& fact : path.facts) fact = change(fact);
}

}  // namespace atomcheck::symbolic
