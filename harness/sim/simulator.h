// Runs a probe on the CPU, deterministically, under a scheduler.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.h"
#include "launch/image.h"
#include "sim/memory_model.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {

// The order that the calls promise, all of which are on one cell.
struct OrderClaim {
  Order order = Order::relaxed;
  bool spans_blocks = true;
  std::int64_t offset = 0;  // of the cell, from the allocation's start
  std::int64_t size = 0;
};

struct Options {
  bool stale_loads = true;  // otherwise every access meets the newest write
  // The narrowest scope that includes other blocks. At system scope each block is a GPU of its own.
  ir::Scope scope_of_launch = ir::Scope::device;
  std::optional<OrderClaim> claim;
  bool trace = false;
  bool outcomes = false;
  std::uint64_t instruction_budget = 50'000'000;
  std::uint64_t patience = 0;  // more steps than usual that may pass before a hang is suspected
};

enum class EventKind : std::uint8_t { load, store, atomic, fence, barrier, collective, returns };

// Something that a call did, which another thread could see or be affected by.
struct Event {
  EventKind kind = EventKind::load;
  std::uint32_t thread = 0;
  ir::Label instruction = 0;
  std::string variable;     // empty for the case's allocation
  std::int64_t offset = 0;  // from the start of the variable or allocation
  std::uint32_t size = 0;
  std::optional<std::uint64_t> read;
  std::optional<std::uint64_t> written;   // empty for a compare-and-swap that failed
  std::optional<std::uint64_t> expected;  // of a compare-and-swap
  bool stale = false;                     // it took place before a write that had already run
  Author missed;                          // of that write
  bool late = false;       // a load that took place after a later write of its thread
  bool is_shared = false;  // in its block's shared memory
  launch::Phase phase = launch::Phase::main;

  bool operator==(const Event&) const = default;
};

inline constexpr std::size_t max_trace_events = 4096;

struct Run {
  launch::Outcome outcome;                // its detail names no source line; the caller adds that
  std::optional<ir::Label> stopped_at;    // the instruction that faulted, or one of a hung loop
  std::optional<ir::Label> undefined_at;  // the first instruction that PTX left undefined
  bool deadlocked = false;                // a hang in which no thread can step, so no loop spins
  std::vector<std::uint32_t> choices;     // for replay_scheduler
  std::vector<Event> trace;               // of a hang, up to one turn of the cycle
  std::uint64_t instructions = 0;
  std::uint32_t steps = 0;        // points at which another task could have run
  std::uint64_t retries = 0;      // failed compare-and-swaps
  std::uint32_t retry_depth = 0;  // the most of them in one call
  // For each instruction, the ways that it decided: bit 0 for false or not taken, bit 1 for true.
  std::vector<std::uint8_t> outcomes;
  std::uint64_t stale_loads = 0;  // plain ones
  std::uint64_t stale_strong_accesses = 0;
  bool approximated = false;               // it ran an instruction whose result PTX leaves open
  std::optional<std::size_t> cycle_start;  // in the trace of a hang, where the turn begins
};

// Holds what runs of one program share. Each run starts from the program's initial state, or from
// what its set-up leaves. Not for use by two threads at once.
class Simulator {
 public:
  explicit Simulator(std::shared_ptr<const ir::Program> program);
  Simulator(const Simulator& other);  // of the same program, for another thread
  ~Simulator();

  Run run(const launch::Image& image, Scheduler& scheduler, const Options& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace atomcheck::sim
