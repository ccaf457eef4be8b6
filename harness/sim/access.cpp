// Loads, stores and atomics.
#include <fmt/format.h>

#include <algorithm>

#include "ir/evaluate.h"
#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

// Among more lanes than this, looking for a conflict costs more than a needless choice.
constexpr unsigned max_lanes_checked_for_conflict = 4;

std::uint64_t granule_of(Pointer pointer) {
  return pointer.address / granule_bytes;
}

std::uint64_t with_value(std::uint64_t granule, const Place& place, const Op& op,
                         std::uint64_t value) {
  return granule ^ (value_in(granule, place, op) ^ value) << place.shift();
}

std::string_view noun_for(Opcode opcode) {
  if (opcode == Opcode::atomic) return "atomic";
  return opcode == Opcode::load ? "load" : "store";
}

}  // namespace

inline Place Machine::locate(const Task& task, unsigned lane, const Op& op) {
  const Pointer pointer = pointer_of(task, lane, op);
  if ((pointer.address & (op.alignment - 1U)) != 0) {
    fault(task, lane, op, Ending::misaligned, fmt::format("is not aligned to {}", op.alignment));
  }
  const Accessor who{task.first_thread + lane, task.block, in_call(task, lane)};
  const Place place = memory_.locate(who, pointer, op.size);
  if (place.granule == nullptr) fault(task, lane, op, Ending::out_of_bounds, "is out of bounds");
  if (op.global_only) check_global_only(task, lane, place, op);
  return place;
}

void Machine::fault(const Task& task, unsigned lane, const Op& op, Ending ending,
                    std::string_view problem) {
  throw Halt{ending,
             fmt::format("thread {}'s {}-byte {} at {} {}", task.first_thread + lane, op.size,
                         noun_for(op.opcode),
                         memory_.describe(task.block, pointer_of(task, lane, op)), problem),
             task.path.pc};
}

// True if the access belongs in the trace.
inline bool Machine::note_access(Task& task, unsigned lane, const Place& place, const Op& op,
                                 bool changed) {
  if (!in_call(task, lane) || place.pointer.space == ir::Space::local) return false;
  task.spin.note_access(place.pointer);
  effect_.accessed |= footprint_of(place.pointer);
  if (changed) effect_.changed |= footprint_of(place.pointer);
  if (place.in_window) (changed ? effect_.changes_allocation : effect_.reads_allocation) = true;
  journal_.access(task.first_thread + lane, place, op.size, changed);
  return journal_.tracing();
}

void Machine::trace_access(const Task& task, unsigned lane, const Place& place,
                           const Version& version, Event event) {
  event.stale = version.next != 0;
  if (event.stale) event.missed = version.next_author;
  NamedAddress address = memory_.name(task.block, place.pointer);
  event.late = task.has_late_loads;
  event.is_shared = place.pointer.space == ir::Space::shared;
  event.thread = task.first_thread + lane;
  event.instruction = task.path.pc;
  event.variable = std::move(address.variable);
  event.offset = address.offset;
  event.size = code_.ops[task.path.pc].size;
  journal_.trace(event);
}

void Machine::load(Task& task, const Op& op) {
  std::optional<std::uint32_t> age;
  stale_in_warp_.clear();
  if (in_call(task)) journal_.begin_action();
  for (const unsigned lane : EachLane{task.path.lanes}) {
    const Place place = locate(task, lane, op);
    const Version version = read(task, lane, place, op, age);
    const std::uint64_t value = value_in(version.bits, place, op);
    registers(task, lane)[op.result] = value;
    if (note_access(task, lane, place, op, false)) {
      trace_access(task, lane, place, version, {.kind = EventKind::load, .read = value});
    }
  }
}

Version Machine::read(Task& task, unsigned lane, const Place& place, const Op& op,
                      std::optional<std::uint32_t>& age) {
  if (const std::optional<Version> cached = version_at_launch(place, op)) return *cached;
  // Lanes in lock step get one value from one address.
  for (const auto& [pointer, version] : stale_in_warp_) {
    if (pointer == place.pointer) return version;
  }
  const Version version = choose_version(task, lane, place, op, age);
  if (version.next != 0) stale_in_warp_.emplace_back(place.pointer, version);
  perform(task, lane, place, op, version, std::nullopt);
  return version;
}

// Writes right after that version. True if memory changed.
bool Machine::write(const Task& task, unsigned lane, const Place& place, const Op& op,
                    const Version& version, std::uint64_t value) {
  const std::uint64_t before = version.bits;
  const std::uint64_t after = with_value(before, place, op, value);
  perform(task, lane, place, op, version, after);
  if (after == before || version.next != 0) return false;
  memory_.write_granule(place, after);

  if (place.pointer.space == ir::Space::local) {
    threads_[task.first_thread + lane].local_memory.replace(granule_of(place.pointer), before,
                                                            after);
    return true;
  }
  ++activity_.changes;
  if (!chooser_.is_scheduled()) {
    memory_fingerprint_.replace(reinterpret_cast<std::uintptr_t>(place.granule), before, after);
  }
  const Footprint footprint = footprint_of(place.pointer);
  if ((watched_by_spinners_ & footprint) != 0) wake_spinners(footprint);
  return true;
}

// Any lane may be first, and the rest follow upwards or downwards: all orders of up to three.
Machine::LaneOrder Machine::landing_order(const Task& task, const Op& op) {
  LaneOrder order;
  for (const unsigned lane : EachLane{task.path.lanes}) {
    order.lanes[order.count++] = static_cast<std::uint8_t>(lane);
  }
  if (order.count == 1 || !in_call(task)) return order;

  const std::span lanes(order.lanes.data(), order.count);
  const auto conflicts = [&](unsigned lane) {
    const Pointer own = pointer_of(task, lane, op);
    const auto is_same = [&](unsigned other) {
      return other != lane && pointer_of(task, other, op).address == own.address;
    };
    return own.space != ir::Space::local &&
           (order.count > max_lanes_checked_for_conflict || std::ranges::any_of(lanes, is_same));
  };
  if (std::ranges::none_of(lanes, conflicts)) return order;

  const std::uint32_t choice = chooser_.option(order.count == 2 ? 2 : 2 * order.count);
  std::ranges::rotate(lanes, lanes.begin() + choice % order.count);
  if (choice >= order.count) std::ranges::reverse(lanes);
  return order;
}

void Machine::store(Task& task, const Op& op) {
  std::optional<std::uint32_t> age;
  const LaneOrder order = landing_order(task, op);
  if (in_call(task)) journal_.begin_action();
  for (const unsigned lane : std::span(order.lanes.data(), order.count)) {
    const Place place = locate(task, lane, op);
    const std::uint64_t value = registers(task, lane)[op.b] & op.mask;
    const Version version = choose_version(task, lane, place, op, age);
    const bool changed = write(task, lane, place, op, version, value);
    if (note_access(task, lane, place, op, changed)) {
      trace_access(task, lane, place, version, {.kind = EventKind::store, .written = value});
    }
  }
}

bool Machine::splits(const Task& task, const Op& op) const {
  if (spans_blocks(op) || op.part == ir::Part::later || blocks_.size() == 1 ||
      !chooser_.is_scheduled())
    return false;
  for (const unsigned lane : EachLane{lanes_in_call(task)}) {
    if (pointer_of(task, lane, op).space == ir::Space::global) return true;
  }
  return false;
}

// False after the first half of a split atomic.
bool Machine::atomic(Task& task, const Op& op) {
  TaskId& mid_atomic = blocks_[task.block].mid_atomic;
  const bool second_half = mid_atomic == task.id;
  if (!second_half && splits(task, op)) {
    take_part(task, task.path.lanes);
    for (const unsigned lane : EachLane{task.path.lanes}) {
      const Place place = locate(task, lane, op);
      Thread& thread = threads_[task.first_thread + lane];
      thread.latched = value_in(place.read_granule(), place, op);
      thread.latched_from = place.pointer;
    }
    mid_atomic = task.id;
    effect_.synchronises = true;
    return false;
  }

  if (second_half) mid_atomic = no_task;
  std::optional<std::uint32_t> age;
  const LaneOrder order = landing_order(task, op);
  if (in_call(task)) journal_.begin_action();
  for (const unsigned lane : std::span(order.lanes.data(), order.count)) {
    atomic_lane(task, lane, op, second_half, age);
  }
  return true;
}

// Nothing for a compare-and-swap that fails.
std::optional<std::uint64_t> Machine::atomic_result(const Task& task, unsigned lane,
                                                    const Place& place, const Op& op,
                                                    std::uint64_t old) const {
  const auto& action = code_.action<ir::Atomic>(task.path.pc);
  const std::uint64_t* const own = registers(task, lane);
  const std::uint64_t expected = own[op.c] & op.mask;
  if (action.op == ir::AtomicOp::compare_exchange && old != expected) return std::nullopt;
  return ir::evaluate(action, place.pointer.space, old, own[op.b], expected) & op.mask;
}

void Machine::atomic_lane(Task& task, unsigned lane, const Op& op, bool split,
                          std::optional<std::uint32_t>& age) {
  const Place place = locate(task, lane, op);
  if (place.pointer.space == ir::Space::local) {
    fault(task, lane, op, Ending::trap, "is illegal: atomics need global or shared memory");
  }
  std::uint64_t* const own = registers(task, lane);
  const Version version =
      split ? Version{place.read_granule()} : choose_version(task, lane, place, op, age);
  const std::uint64_t old =
      split ? threads_[task.first_thread + lane].latched : value_in(version.bits, place, op);
  const std::uint64_t expected = own[op.c] & op.mask;
  const std::optional<std::uint64_t> written = atomic_result(task, lane, place, op, old);

  if (!written) perform(task, lane, place, op, version, std::nullopt);
  if (!written && in_call(task, lane)) {
    ++run_->retries;
    run_->retry_depth = std::max(run_->retry_depth, ++threads_[task.first_thread + lane].retries);
  }
  const bool changed = written && write(task, lane, place, op, version, *written);
  if (split && written) {
    // The warp's later lanes are in the same block, so they do see this write.
    for (const unsigned other : EachLane{task.path.lanes}) {
      Thread& thread = threads_[task.first_thread + other];
      if (thread.latched_from == place.pointer) thread.latched = *written;
    }
  }
  own[op.result] = old;
  if (note_access(task, lane, place, op, changed)) {
    Event event{.kind = EventKind::atomic, .read = old, .written = written};
    if (code_.action<ir::Atomic>(task.path.pc).op == ir::AtomicOp::compare_exchange) {
      event.expected = expected;
    }
    trace_access(task, lane, place, version, event);
  }
}

}  // namespace atomcheck::sim
