#include "symbolic/divergence.h"

#include <algorithm>

namespace atomcheck::symbolic {
namespace {

// Neither list can grow into the other.
bool have_parted(const Divergence& one, const Divergence& other) {
  const auto [mine, theirs] = std::ranges::mismatch(one.turns, other.turns);
  return one.reconverge == other.reconverge && mine != one.turns.end() &&
         theirs != other.turns.end();
}

bool may_catch_up(Code& code, const Thread& thread, const Thread& leader) {
  for (std::size_t depth = 0;
       depth < std::min(thread.divergences.size(), leader.divergences.size()); ++depth) {
    if (have_parted(thread.divergences[depth], leader.divergences[depth])) return false;
  }
  return code.can_reach(thread.next, leader.next);
}

// One turn that stands for all of them, and with which no other list starts.
void shorten(Divergence& own, const std::vector<Divergence>& others) {
  std::set<ir::Label> taken;
  for (const Divergence& other : others) {
    if (other.reconverge != own.reconverge) continue;
    if (!have_parted(own, other)) return;
    taken.insert(other.turns.front().first);
  }
  ir::Label unused = ir::no_label;
  while (taken.contains(unused)) --unused;
  own.turns = {{unused, true}};
}

void forget_old_turns(Code& code, Path& path, unsigned first) {
  const Thread& leader = path.thread(first);
  std::vector<unsigned> together;
  std::vector<Divergence> others;
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    const Thread& thread = path.thread(caller);
    if (thread.activity == Activity::ended) continue;
    if (thread.activity == Activity::waits && thread.next == leader.next &&
        thread.divergences == leader.divergences) {
      if (caller < first) return;
      together.push_back(caller);
    } else if (may_catch_up(code, thread, leader)) {
      return;
    } else {
      others.insert(others.end(), thread.divergences.begin(), thread.divergences.end());
    }
  }
  std::vector<Divergence> shorter = leader.divergences;
  for (Divergence& divergence : shorter) shorten(divergence, others);
  if (shorter == leader.divergences) return;
  for (const unsigned caller : together) path.thread_to_change(caller).divergences = shorter;
}

}  // namespace

void forget_old_turns(Code& code, Path& path) {
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    const Thread& thread = path.thread(caller);
    if (thread.activity == Activity::waits && !thread.divergences.empty())
      forget_old_turns(code, path, caller);
  }
}

}  // namespace atomcheck::symbolic
