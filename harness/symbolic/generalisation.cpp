#include "symbolic/generalisation.h"

namespace atomcheck::symbolic {

Generalisation::Generalisation(Path entry)
    : state_(std::move(entry)),
      varies_(state_.lanes.size(), std::vector<bool>(state_.registers.size())) {}

bool Generalisation::include(const Thread& thread) {
  switch_to(state_, thread.caller);
  bool widened = state_.local.forget_differences(thread.local);
  std::vector<bool>& varies = varies_[thread.caller];
  for (std::size_t index = 0; index < varies.size(); ++index) {
    if (varies[index] || thread.registers[index] == state_.registers[index]) continue;
    varies[index] = true;
    state_.registers[index] = state_.terms().variable(64);
    widened = true;
  }
  return widened;
}

bool Generalisation::include(const Paths& paths) {
  const unsigned running = state_.caller;
  bool widened = false;
  for (const Path& path : paths) {
    for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
      if (path.thread(caller).activity != Activity::ended) widened |= include(path.thread(caller));
    }
    if (state_.section && state_.section->has_released && !path.section->has_released) {
      state_.section->has_released = false;
      widened = true;
    }
  }
  switch_to(state_, running);
  return widened;
}

}  // namespace atomcheck::symbolic
