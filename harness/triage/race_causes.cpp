// Mistakes in how a call retries, waits or splits its update.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "model/names.h"
#include "oracle/cell.h"
#include "support/text.h"
#include "triage/clues.h"

namespace atomcheck::triage {
namespace {

using Steps = std::span<const sim::Event>;

bool is_failed_swap(const sim::Event& event) {
  return event.expected && !event.written;
}

// The cell's first lane, within the bits of an access.
Bits cell_in(const Clues& clues, const sim::Event& event, std::optional<Bits> bits) {
  const auto shift =
      static_cast<unsigned>(8 * std::max<std::int64_t>(clues.cell - event.offset, 0));
  return bits.value_or(0) >> shift & mask_of(clues.lane);
}

std::string compares_floats(const Clues& clues, Steps call) {
  const sim::Event* last = nullptr;
  for (const sim::Event& event : call) {
    if (!event.expected || !clues.is_on_cell(event) || !is_float(clues.lane)) continue;
    if (last != nullptr && last->written && is_nan(clues.lane, cell_in(clues, *last, last->read))) {
      return "The loop compares floats, and a NaN never equals itself. Compare the bits.";
    }
    last = &event;
  }
  if (last == nullptr || last->written || call.back().kind != sim::EventKind::returns) return "";
  const Bits found = cell_in(clues, *last, last->read);
  if (!is_zero(clues.lane, found) ||
      cell_in(clues, *last, last->expected) != (found ^ sign_bit(clues.lane))) {
    return "";
  }
  return "The loop compares floats, so it takes a failed swap of -0 and +0 for a success. Compare "
         "the bits.";
}

std::string updates_in_parts(const Clues& clues, Steps call) {
  const unsigned whole =
      bytes_of(has_lane_arithmetic(clues.semantics) ? clues.lane : clues.semantics.format);
  std::set<std::int64_t> parts;
  for (const sim::Event& event : call) {
    if (clues.is_on_cell(event) && event.written && event.size < whole &&
        !contains(clues.opcode_of(event), "b128")) {
      parts.insert(event.offset);
    }
  }
  const bool is_locked =
      std::ranges::any_of(call, [](const sim::Event& event) { return !event.variable.empty(); });
  if (parts.size() < 2 || is_locked) return "";
  return fmt::format(
      "The {}-byte value is updated in {} parts, which are not kept in step. Swap it whole.", whole,
      parts.size());
}

std::string gives_up_on_lock(const Clues& clues, Steps call) {
  std::size_t failures = 0;
  bool stored_free = false;
  for (const sim::Event& event : call) {
    const bool is_attempt = event.kind == sim::EventKind::atomic && !event.variable.empty() &&
                            (event.expected || contains(clues.opcode_of(event), ".exch"));
    if (is_attempt) stored_free = event.expected && event.written == event.read;
    if (is_attempt) failures = event.written.value_or(*event.read) == event.read ? failures + 1 : 0;
    const bool goes_on =
        event.kind == sim::EventKind::returns || (clues.is_on_cell(event) && event.written);
    if (is_attempt && failures == 0) return "";
    if (!goes_on || failures == 0) continue;
    if (stored_free)
      return "The call takes the lock by storing the value that means free, so others take it too.";
    return fmt::format(
        "The call stops waiting for the lock after {} failed {}, and goes on without "
        "it. No limit on the wait is long enough.",
        failures, failures == 1 ? "try" : "tries");
  }
  return "";
}

std::string returns_first_load(const Clues& clues, Steps call) {
  const auto is_on_cell = [&](const sim::Event& event) {
    return clues.is_on_cell(event) && event.read;
  };
  const auto first = std::ranges::find_if(call, is_on_cell);
  const auto backwards = std::views::reverse(call);
  const auto last = std::ranges::find_if(backwards, is_on_cell);
  if (clues.evidence.violation.kind != Kind::not_linearizable ||
      clues.semantics.returns != Returns::old_value || first == call.end() ||
      first->kind != sim::EventKind::load || !last->expected) {
    return "";
  }
  const Case& input = clues.evidence.input;
  if (std::ranges::count(input.calls, first->thread, &Call::thread) != 1) return "";
  const auto own = std::ranges::find(input.calls, first->thread, &Call::thread);
  const CellBits returned =
      clues.evidence.trial.history.records.at(own - input.calls.begin()).returned;
  const Bits loaded = cell_in(clues, *first, first->read);
  const Bits found = cell_in(clues, *last, last->read);
  // A call that should have written, and did not, has a worse fault.
  const bool is_done =
      last->written || oracle::apply(clues.semantics, found, own->operand, own->expected) == found;
  if (returned != loaded || found == loaded || !is_done) return "";
  return "The call returns the value that it first loaded. Return the one that the last "
         "compare-and-swap found.";
}

std::string gives_up_on_swap(const Clues& clues, Steps call) {
  const auto is_swap = [&](const sim::Event& event) {
    return event.expected && clues.is_on_cell(event);
  };
  const auto tries = std::ranges::count_if(call, is_swap);
  const bool wrote = std::ranges::any_of(
      call, [&](const sim::Event& event) { return event.written && clues.is_on_cell(event); });
  const bool has_help = std::ranges::count(call, sim::EventKind::collective, &sim::Event::kind) > 0;
  if (tries == 0 || wrote || has_help || call.back().kind != sim::EventKind::returns ||
      clues.semantics.op == Op::cas) {
    return "";
  }
  if (tries > 2)
    return fmt::format("The call gives up after {} tries. Retry without a limit.", tries);
  return "A compare-and-swap fails and is not retried. Loop until the bits that come back are the "
         "bits that were expected.";
}

bool is_exchange_of_cell(const Clues& clues, const sim::Event& event) {
  return clues.is_on_cell(event) && contains(clues.opcode_of(event), ".exch");
}

std::string exchanges_after_reading(const Clues& clues, Steps call) {
  std::optional<Bits> seen;
  for (const sim::Event& event : call) {
    if (!clues.is_on_cell(event) || !event.read) continue;
    if (is_exchange_of_cell(clues, event)) {
      if (!seen || seen == cell_in(clues, event, event.read)) return "";
      return "The call reads the cell and then exchanges it, and the cell changes in between. Use "
             "a "
             "compare-and-swap loop.";
    }
    seen = cell_in(clues, event, event.read);
  }
  return "";
}

std::string exchanges_for_placeholder(const Clues& clues, Steps call) {
  const auto first =
      std::ranges::find_if(call, [&](const sim::Event& event) { return clues.is_on_cell(event); });
  const auto writes = std::ranges::count_if(
      call, [&](const sim::Event& event) { return clues.is_on_cell(event) && event.written; });
  if (writes < 2 || !is_exchange_of_cell(clues, *first)) return "";
  return "The cell is exchanged for a placeholder, which other calls then take for its value.";
}

template <typename... Seek>
std::string first_cause_in_calls(const Clues& clues, Seek... seekers) {
  const std::vector<std::vector<sim::Event>> calls = clues.calls();
  for (const auto seek : {seekers...}) {
    for (const Steps call : calls) {
      if (std::string cause = seek(clues, call); !cause.empty()) return cause;
    }
  }
  return "";
}

// Two blocks meet in an atomic that excludes only its own.
std::string too_narrow_scope(const Clues& clues) {
  const bool is_system = clues.semantics.scope == Scope::system;
  std::set<std::uint32_t> blocks;
  for (const sim::Event& event : clues.events) {
    if (event.kind != sim::EventKind::atomic) continue;
    const std::string& opcode = clues.opcode_of(event);
    const bool is_narrow = contains(opcode, ".cta") || contains(opcode, ".cluster") ||
                           (is_system && !contains(opcode, ".sys"));
    if (is_narrow && !contains(opcode, ".shared"))
      blocks.insert(event.thread / clues.evidence.input.threads_per_block);
  }
  if (blocks.size() < 2) return "";
  return is_system ? "The atomic lacks system scope, so it does not exclude other GPUs or the host."
                   : "The atomic has block scope, but two blocks share the cell. If they never do, "
                     "say --scope block.";
}

}  // namespace

std::string cause_in_steps(const Clues& clues) {
  return first_cause_in_calls(clues, compares_floats, updates_in_parts);
}

std::string cause_of_race(const Clues& clues) {
  const engine::Target& target = clues.simulation.target();
  if (target.probe.tested.empty()) {
    return fmt::format("The code that is compiled for {} is a plain read and write.",
                       name_of(target.arch));
  }
  for (const std::string& cause :
       {first_cause_in_calls(clues, gives_up_on_lock), too_narrow_scope(clues),
        cause_of_missed_write(clues.simulation, clues.evidence.input, clues.events),
        cause_in_steps(clues), first_cause_in_calls(clues, returns_first_load, gives_up_on_swap)}) {
    if (!cause.empty()) return cause;
  }
  const bool has_lock = std::ranges::any_of(
      clues.events, [](const sim::Event& event) { return !event.variable.empty(); });
  if (has_lock || clues.uses(".cas") || clues.semantics.op == Op::exch) return "";
  return first_cause_in_calls(clues, exchanges_after_reading, exchanges_for_placeholder);
}

std::string cause_of_hang(const Clues& clues) {
  if (clues.evidence.trial.deadlocked) {
    return "A barrier or a warp collective waits for threads that never come. If all of them "
           "always call together, say --collective.";
  }
  const Case& input = clues.evidence.input;
  for (const std::string& cause : {first_cause_in_calls(clues, compares_floats),
                                   cause_of_missed_write(clues.simulation, input, clues.events)}) {
    if (!cause.empty()) return cause;
  }
  const auto backwards = std::views::reverse(clues.events);
  const auto last = std::ranges::find(backwards, sim::EventKind::atomic, &sim::Event::kind);
  if (last == backwards.end()) return "";
  if (last->variable.empty() && is_failed_swap(*last)) {
    if (is_nan(clues.lane, cell_in(clues, *last, last->read)) &&
        is_nan(clues.lane, cell_in(clues, *last, last->expected))) {
      return "A NaN's bits change between the read and the compare-and-swap, as they do when a "
             "value "
             "is converted to float and back. Keep the bits that were read.";
    }
    return "The retry never takes up the value that the failed compare-and-swap returned.";
  }
  const bool is_held_by_own_warp = std::ranges::any_of(clues.events, [&](const sim::Event& event) {
    return event.written && event.written != event.read && event.variable == last->variable &&
           event.offset == last->offset && event.thread != last->thread &&
           event.thread / warp_size == last->thread / warp_size;
  });
  if (clues.simulation.domain().lock_step && input.threads_per_block > 1 && is_held_by_own_warp) {
    return "Below sm_70 a warp runs in lock step, so the lane that holds the lock waits for the "
           "lanes that spin on it. Release the lock inside the loop, or use no lock.";
  }
  return "";
}

}  // namespace atomcheck::triage
