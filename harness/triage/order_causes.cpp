// Names the fence, order or scope for lack of which an access missed another thread's write.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "model/names.h"
#include "triage/clues.h"

namespace atomcheck::triage {
namespace {

enum class Side : std::uint8_t { release, acquire };
enum class Strength : std::uint8_t { none, too_narrow, enough };

std::pair<ir::Order, ir::Scope> ordering_of(const ir::Action& action) {
  return std::visit(
      [](const auto& each) {
        if constexpr (requires { each.order; }) return std::pair(each.order, each.scope);
        return std::pair(ir::Order::weak, ir::Scope::block);
      },
      action);
}

class OrderTrace {
 public:
  OrderTrace(const engine::Simulation& simulation, const Case& input,
             std::span<const sim::Event> events)
      : simulation_(simulation), input_(input), events_(events) {}

  std::string cause() const {
    for (std::size_t index = 0; index < events_.size(); ++index) {
      if (std::string found = events_[index].stale ? cause_at(index) : ""; !found.empty())
        return found;
    }
    for (std::size_t index = 0; index < events_.size(); ++index) {
      if (std::string found = events_[index].late ? cause_of_late_load(index) : ""; !found.empty())
        return found;
    }
    return "";
  }

  // What is wrong with that side of a hand-over through the access at `index`. Fences count from
  // `other_end` to the access, and `between_blocks` says how far they must reach.
  std::string flaw(Side side, std::size_t index, std::size_t other_end, bool between_blocks) const {
    const sim::Event& access = events_[index];
    const auto [order, scope] = ordering_of(action_of(access));
    const std::string what = fmt::format("the {} at {}", noun_for(access), source_of(access));
    if (order == ir::Order::weak && !simulation_.domain().lock_step) {
      return fmt::format("{} is a plain one, which orders nothing: make it an atomic with {} order",
                         what, side == Side::release ? "release" : "acquire");
    }
    if (between_blocks && !is_wide_enough(scope))
      return fmt::format("{} has too narrow a scope", what);

    Strength best = Strength::none;
    for (std::size_t at = std::min(index, other_end); at <= std::max(index, other_end); ++at) {
      const sim::Event& event = events_[at];
      if (event.thread == access.thread && (at == index || event.kind == sim::EventKind::fence)) {
        best = std::max(best, strength_of(event, side, between_blocks));
      }
    }
    if (best == Strength::enough) return "";
    const bool releases = side == Side::release;
    if (best == Strength::too_narrow) {
      return fmt::format("the fence {} {} has too narrow a scope: use {}",
                         releases ? "before" : "after", what, fence_name());
    }
    return fmt::format("{} does not {}: give it {} order, or call {} {} it", what,
                       releases ? "release" : "acquire", releases ? "release" : "acquire",
                       fence_name(), releases ? "before" : "after");
  }

  bool are_in_different_blocks(std::uint32_t thread, std::uint32_t other) const {
    return thread / input_.threads_per_block != other / input_.threads_per_block;
  }

 private:
  const ir::Action& action_of(const sim::Event& event) const {
    return simulation_.program().code[event.instruction].action;
  }
  std::string source_of(const sim::Event& event) const {
    return simulation_.source_of(event.instruction);
  }
  static std::string_view noun_for(const sim::Event& event) {
    if (event.kind == sim::EventKind::atomic) return "atomic";
    return event.kind == sim::EventKind::load ? "load" : "store";
  }
  bool is_system() const { return simulation_.domain().semantics.scope == Scope::system; }
  std::string_view fence_name() const {
    return is_system() ? "__threadfence_system()" : "__threadfence()";
  }
  bool is_wide_enough(ir::Scope scope) const {
    return scope >= (is_system() ? ir::Scope::system : ir::Scope::device);
  }

  Strength strength_of(const sim::Event& event, Side side, bool between_blocks) const {
    const auto [order, scope] = ordering_of(action_of(event));
    if (!(side == Side::release ? ir::releases(order) : ir::acquires(order))) return Strength::none;
    return !between_blocks || is_wide_enough(scope) ? Strength::enough : Strength::too_narrow;
  }

  bool is_same_place(const sim::Event& one, const sim::Event& other) const {
    if (one.is_shared && are_in_different_blocks(one.thread, other.thread)) return false;
    return one.kind <= sim::EventKind::atomic && other.kind <= sim::EventKind::atomic &&
           one.variable == other.variable && one.offset == other.offset;
  }

  // The last write and read by which the reader can have heard from the writer in between. With
  // `by_block`, other threads of their blocks may stand in for the two.
  std::optional<std::pair<std::size_t, std::size_t>> hand_over(std::size_t write, std::size_t read,
                                                               bool by_block) const {
    const auto acts_for = [&](std::size_t step, std::size_t principal) {
      const std::uint32_t thread = events_[principal].thread;
      return by_block ? !are_in_different_blocks(events_[step].thread, thread)
                      : events_[step].thread == thread;
    };
    for (std::size_t heard = read; heard-- > write;) {
      const sim::Event& event = events_[heard];
      if (!event.read || !acts_for(heard, read) || is_same_place(event, events_[read])) continue;
      for (std::size_t told = heard; told-- > write + 1;) {
        if (events_[told].written && acts_for(told, write) && is_same_place(events_[told], event) &&
            (!by_block || are_in_different_blocks(events_[told].thread, event.thread))) {
          return std::pair(told, heard);
        }
      }
    }
    return std::nullopt;
  }

  std::string cause_at(std::size_t read) const {
    const sim::Event& stale = events_[read];
    const std::string miss = fmt::format(
        "Thread {}'s {} at {} misses thread {}'s write at {}", stale.thread, noun_for(stale),
        source_of(stale), stale.missed.thread, simulation_.source_of(stale.missed.instruction));
    const auto* load = std::get_if<ir::Load>(&action_of(stale));
    if (load != nullptr && !load->coherent) {
      return miss +
             ". It reads through the read-only cache, as __ldg and const __restrict__ do, "
             "and that need never see a write made during the kernel.";
    }
    std::size_t write = read;
    const auto is_missed = [&](const sim::Event& event) {
      return event.written && sim::Author{event.thread, event.instruction} == stale.missed &&
             event.variable == stale.variable && std::abs(event.offset - stale.offset) < 8;
    };
    while (write > 0 && !is_missed(events_[write])) --write;
    if (!is_missed(events_[write])) return "";

    auto steps = hand_over(write, read, false);
    if (!steps) steps = hand_over(write, read, true);
    if (!steps)
      return lacks_full_fence(read)
                 ? miss +
                       ". A load may overtake its own thread's earlier store; only __threadfence() "
                       "or fence.sc between the two, in both threads, prevents that."
                 : "";
    const bool between_blocks = are_in_different_blocks(stale.thread, stale.missed.thread);
    std::string flaws = flaw(Side::release, steps->first, write, between_blocks);
    const std::string second = flaw(Side::acquire, steps->second, read, between_blocks);
    flaws += (flaws.empty() || second.empty() ? "" : "; and ") + second;
    return flaws.empty() ? "" : fmt::format("{}, since {}.", miss, flaws);
  }

  // Nothing unless the load saw a write that came after its own thread's.
  std::string cause_of_late_load(std::size_t read) const {
    const sim::Event& late = events_[read];
    const sim::Event* seen = nullptr;
    for (const sim::Event& event : std::views::reverse(events_.first(read))) {
      if (!event.written) continue;
      if (event.thread != late.thread && seen == nullptr && is_same_place(event, late))
        seen = &event;
      if (event.thread != late.thread) continue;
      if (seen == nullptr) return "";
      return fmt::format(
          "Thread {}'s load at {} sees thread {}'s write at {}, since the {} at {} may overtake "
          "the "
          "load: give it release order, or call {} before it.",
          late.thread, source_of(late), seen->thread, source_of(*seen), noun_for(event),
          source_of(event), fence_name());
    }
    return "";
  }

  // Store buffering: each of two threads writes one place, and then reads the other's.
  bool lacks_full_fence(std::size_t read) const {
    const sim::Event& stale = events_[read];
    for (const sim::Event& own : std::views::reverse(events_.first(read))) {
      if (own.thread != stale.thread) continue;
      if (ordering_of(action_of(own)).first == ir::Order::seq_cst) return false;
      if (!own.written || is_same_place(own, stale)) continue;
      return std::ranges::any_of(events_, [&](const sim::Event& other) {
        return other.thread == stale.missed.thread && other.kind == sim::EventKind::load &&
               is_same_place(other, own);
      });
    }
    return false;
  }

  const engine::Simulation& simulation_;
  const Case& input_;
  std::span<const sim::Event> events_;
};

}  // namespace

std::string cause_of_missed_write(const engine::Simulation& simulation, const Case& input,
                                  std::span<const sim::Event> events) {
  return OrderTrace(simulation, input, events).cause();
}

std::string cause_of_broken_claim(const Clues& clues) {
  const Order order = clues.semantics.order;
  const std::vector<std::uint32_t>& calls = clues.evidence.violation.calls;
  if (calls.size() == 1) {
    return "seq_cst needs a fence.sc of the claimed scope, such as __threadfence(), before the "
           "access.";
  }
  const Case& input = clues.evidence.input;
  const std::uint32_t earlier = input.calls[calls[0]].thread;
  const std::uint32_t later = input.calls[calls[1]].thread;
  const OrderTrace trace(clues.simulation, input, clues.events);
  const bool between_blocks = trace.are_in_different_blocks(earlier, later);
  for (std::size_t index = clues.events.size(); index-- > 0;) {
    const sim::Event& event = clues.events[index];
    if (!clues.is_on_cell(event) || !event.written || event.thread != earlier) continue;
    const std::string flaw =
        releases(order) ? trace.flaw(Side::release, index, 0, between_blocks) : "";
    if (!flaw.empty()) return fmt::format("The call claims {}, but {}.", name_of(order), flaw);
  }
  for (std::size_t index = clues.events.size(); acquires(order) && index-- > 0;) {
    const sim::Event& event = clues.events[index];
    if (!clues.is_on_cell(event) || !event.read || event.thread != later) continue;
    const std::string flaw =
        trace.flaw(Side::acquire, index, clues.events.size() - 1, between_blocks);
    return flaw.empty() ? "" : fmt::format("The call claims {}, but {}.", name_of(order), flaw);
  }
  return "";
}

}  // namespace atomcheck::triage
