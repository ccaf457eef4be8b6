#include "symbolic/widening.h"

#include <algorithm>

#include "symbolic/live_values.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

// A loop may go round once for each of a few lanes, with values that must not be forgotten.
constexpr std::size_t most_counted_lanes = 4;

// Such as the clock, or another lane's cell.
bool is_apart_from_target(Term value) {
  return (value->sources & from_run) == from_elsewhere;
}

void note_changes(const Arrival& arrival, const std::vector<Arrival>& earlier,
                  std::size_t most_shapes, std::set<LoopValue>& changing) {
  std::vector<const Arrival*> alike;
  for (const Arrival& other : earlier) {
    if (other.place == arrival.place) alike.push_back(&other);
  }
  for (std::size_t index = 0; index < arrival.shapes.size() && alike.size() >= most_shapes;
       ++index) {
    std::set<std::uint64_t> shapes{arrival.shapes[index].second};
    for (const Arrival* const other : alike) shapes.insert(other->shapes[index].second);
    if (shapes.size() > most_shapes) changing.insert(arrival.shapes[index].first);
  }
}

}  // namespace

Arrival widen(const Code& code, Path& path, const std::vector<Arrival>& earlier,
              std::set<LoopValue>& changing) {
  Arrival arrival{{path.retried, path.undisturbed.has_value()}};
  Abstraction abstract_changing(path.unknowns);
  Abstraction abstract_steady(path.unknowns);
  change_live_values(code, path, [&](const Slot& slot, Term value) {
    if (path.thread(slot.caller).activity == Activity::ended) return value;
    const LoopValue which{path.retried, slot.label, slot.number};
    const bool changes = changing.contains(which);
    if (changes || (!path.undisturbed && is_apart_from_target(value))) {
      value = changes ? abstract_changing(value, 64) : abstract_steady(value);
      path.generalised = true;
    }
    const std::int64_t flag = value->is(0) ? 1 : value->is(1) ? 2 : 0;
    arrival.place.insert(arrival.place.end(), {slot.caller, slot.label, slot.number, flag});
    arrival.shapes.emplace_back(which, value->shape);
    return value;
  });
  note_changes(arrival, earlier, std::min(path.lanes.size(), most_counted_lanes) + 1, changing);
  return arrival;
}

}  // namespace atomcheck::symbolic
