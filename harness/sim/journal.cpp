#include "sim/journal.h"

#include <algorithm>
#include <utility>

namespace atomcheck::sim {
namespace {

constexpr std::size_t max_turn_events = max_trace_events / 4;

}  // namespace

void Journal::reset(Run& run, std::uint32_t threads, bool tracing) {
  run_ = &run;
  run.outcome.spans.reserve(threads);
  calls_.assign(threads, {});
  earlier_guard_access_.clear();
  now_ = 0;
  tracing_ = tracing;
  turn_ = Turn::not_begun;
}

void Journal::open_span(std::uint32_t thread) {
  calls_[thread].span = static_cast<std::uint32_t>(run_->outcome.spans.size());
  run_->outcome.spans.push_back({.thread = thread, .start = action_start_});
}

void Journal::note_guard_access(Call& call, std::int64_t offset, unsigned size) {
  std::vector<launch::GuardAccess>& accesses = run_->outcome.guard_accesses;
  for (auto index = call.last_guard_access; index != none; index = earlier_guard_access_[index]) {
    if (accesses[index].offset == offset && accesses[index].size == size) return;
  }
  earlier_guard_access_.push_back(call.last_guard_access);
  call.last_guard_access = static_cast<std::uint32_t>(accesses.size());
  accesses.push_back({call.span, offset, size});
}

std::uint32_t Journal::end_call(std::uint32_t thread) {
  if (!has_acted(thread)) take_part(thread);
  return std::exchange(calls_[thread], {}).span;
}

void Journal::trace(const Event& event) {
  if (event.late && turn_ == Turn::not_begun && run_->trace.size() < max_trace_events) {
    // It takes the place of the same load, which was made before the write.
    const auto early = std::find_if(run_->trace.rbegin(), run_->trace.rend(), [&](const Event& it) {
      return it.thread == event.thread && it.instruction == event.instruction;
    });
    if (early != run_->trace.rend()) run_->trace.erase(std::next(early).base());
  }
  if (run_->trace.size() < max_trace_events) run_->trace.push_back(event);
  if (turn_ == Turn::open && turn_events_.size() < max_turn_events) turn_events_.push_back(event);
}

void Journal::begin_turn() {
  if (turn_ == Turn::ended) return;
  turn_ = Turn::open;
  events_before_turn_ = run_->trace.size();
  turn_events_.clear();
}

void Journal::end_turn() {
  turn_ = Turn::ended;
}

void Journal::forget_turn() {
  turn_ = Turn::not_begun;
}

void Journal::show_turn() {
  std::vector<Event>& events = run_->trace;
  events.resize(std::min(events_before_turn_, max_trace_events - max_turn_events));
  const auto is_in_turn = [&](const Event& event) {
    return std::ranges::find(turn_events_, event) != turn_events_.end();
  };
  while (!events.empty() && is_in_turn(events.back())) events.pop_back();
  run_->cycle_start = events.size();
  events.insert(events.end(), turn_events_.begin(), turn_events_.end());
}

}  // namespace atomcheck::sim
