// Writes down what the calls did: their spans, their accesses to guard bytes, and the trace.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/memory.h"
#include "sim/simulator.h"

namespace atomcheck::sim {

class Journal {
 public:
  void reset(Run& run, std::uint32_t threads, bool tracing);

  // Starts an instruction that other threads can see. Its lanes overlap in time.
  void begin_action() { action_start_ = ++now_; }

  // The thread, which is in a call, takes part in that instruction.
  void take_part(std::uint32_t thread) {
    if (!has_acted(thread)) open_span(thread);
    run_->outcome.spans[calls_[thread].span].end = now_;
  }

  void access(std::uint32_t thread, const Place& place, unsigned size, bool changed) {
    ++now_;
    take_part(thread);
    if (!place.in_window) return;
    Call& call = calls_[thread];
    if (changed || !call.changed) run_->outcome.spans[call.span].commit = now_;
    call.changed |= changed;
    if (place.in_guard) note_guard_access(call, place.offset, size);
  }

  bool has_acted(std::uint32_t thread) const { return calls_[thread].span != none; }
  // Gives the index of its span.
  std::uint32_t end_call(std::uint32_t thread);

  bool tracing() const { return tracing_; }
  void trace(const Event& event);

  // The events from begin_turn to end_turn are one turn of a cycle. Only the first turn that ends
  // is kept, and show_turn makes the trace end with it.
  void begin_turn();
  void end_turn();
  void show_turn();
  void forget_turn();

 private:
  static constexpr std::uint32_t none = ~0U;

  struct Call {
    std::uint32_t span = none;
    std::uint32_t last_guard_access = none;
    bool changed = false;
  };

  enum class Turn : std::uint8_t { not_begun, open, ended };

  void open_span(std::uint32_t thread);
  void note_guard_access(Call& call, std::int64_t offset, unsigned size);

  Run* run_ = nullptr;
  std::vector<Call> calls_;                          // of each thread
  std::vector<std::uint32_t> earlier_guard_access_;  // of the same call, for each guard access
  std::uint32_t now_ = 0;
  std::uint32_t action_start_ = 0;

  bool tracing_ = false;
  Turn turn_ = Turn::not_begun;
  std::size_t events_before_turn_ = 0;
  std::vector<Event> turn_events_;
};

}  // namespace atomcheck::sim
