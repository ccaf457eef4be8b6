#include "symbolic/generalisation.h"

#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {

Generalisation::Generalisation(Path entry) : state_(std::move(entry)) {}

bool Generalisation::include(const Path& path) {
  bool widened = false;
  std::map<Term, Term> meanings;  // of each unknown, on this path
  std::map<std::pair<Term, Term>, Term> fresh;
  Rewriter as_pinned(path.pinned);
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    const Thread& thread = path.thread(caller);
    if (thread.activity == Activity::ended) continue;
    switch_to(state_, caller);
    widened |= state_.local.forget_differences(thread.local);
    for (std::size_t index = 0; index < thread.registers.size(); ++index) {
      Term& general = state_.registers[index];
      const Term value = thread.registers[index];
      const Term meant = unknowns_.contains(general)
                             ? meanings.try_emplace(general, value).first->second
                             : general;
      if (meant == value || as_pinned(meant) == value) continue;
      const auto [unknown, is_new] = fresh.try_emplace({general, value});
      if (is_new) unknown->second = *unknowns_.insert(state_.terms().variable(64)).first;
      general = unknown->second;
      widened = true;
    }
  }
  if (state_.section && state_.section->has_released && !path.section->has_released) {
    state_.section->has_released = false;
    widened = true;
  }
  return widened;
}

bool Generalisation::include(const Paths& paths) {
  const unsigned running = state_.caller;
  bool widened = false;
  for (const Path& path : paths) widened |= include(path);
  switch_to(state_, running);
  return widened;
}

}  // namespace atomcheck::symbolic
