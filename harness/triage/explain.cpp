#include "triage/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "support/stop.h"
#include "triage/causes.h"
#include "triage/scenario_steps.h"

namespace atomcheck::triage {
namespace {

constexpr std::size_t most_trace_lines = 400;

// A variable's name as it was declared, without the scopes around it.
std::string declared_name(const std::string& symbol) {
  const std::string name =
      symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  return name.substr(name.rfind(':') + 1);
}

std::string place_of(const sim::Event& event) {
  if (event.variable.empty()) return fmt::format("@{}", event.offset);
  return declared_name(event.variable) +
         (event.offset == 0 ? "" : fmt::format("+{}", event.offset));
}

std::string bits_of(const sim::Event& event, std::optional<std::uint64_t> value) {
  return value ? fmt::format("0x{:0{}x}", *value, 2 * event.size) : "?";
}

// "exch" from "atom.relaxed.gpu.global.exch.b32".
std::string_view operation_of(std::string_view opcode) {
  for (const std::string_view name :
       {"cas", "exch", "add", "min", "max", "and", "xor", "or", "inc", "dec"}) {
    if (opcode.find(fmt::format(".{}.", name)) != std::string_view::npos) return name;
  }
  return opcode;
}

std::string atomic_action(const sim::Event& event, std::string_view opcode) {
  const std::string head = fmt::format("{} {}", operation_of(opcode), place_of(event));
  if (event.read && event.written) {
    return fmt::format("{} {} -> {}", head, bits_of(event, event.read),
                       bits_of(event, event.written));
  }
  if (event.written) return fmt::format("{} writes {}", head, bits_of(event, event.written));
  if (!event.read) return fmt::format("{} of {} bytes faults", head, event.size);
  if (!event.expected || event.expected == event.read) {
    return fmt::format("{} reads {}", head, bits_of(event, event.read));
  }
  return fmt::format("{} fails: {} is not {}", head, bits_of(event, event.read),
                     bits_of(event, event.expected));
}

std::string action_of(const sim::Event& event, std::string_view opcode) {
  switch (event.kind) {
    case sim::EventKind::load:
      return fmt::format("load {} = {}", place_of(event), bits_of(event, event.read));
    case sim::EventKind::store:
      return fmt::format("store {} = {}", place_of(event), bits_of(event, event.written));
    case sim::EventKind::atomic: return atomic_action(event, opcode);
    case sim::EventKind::returns: return "returns";
    case sim::EventKind::fence: return "fence";
    case sim::EventKind::barrier: return "barrier";
    case sim::EventKind::collective: break;
  }
  return std::string(opcode.substr(0, opcode.find('.')));
}

bool do_the_same(const sim::Event& first, const sim::Event& other) {
  return first.instruction == other.instruction && first.offset == other.offset &&
         first.read == other.read && first.written == other.written;
}

std::vector<TraceLine> trace_of(std::vector<sim::Event> events,
                                const engine::Simulation& simulation) {
  // Where there are many lines, the memory accesses are what tells the story.
  const bool crowded = events.size() > most_trace_lines / 10;
  std::erase_if(events, [&](const sim::Event& event) {
    return crowded && event.kind > sim::EventKind::atomic;
  });

  std::vector<TraceLine> trace;
  for (auto event = events.begin(); event != events.end() && trace.size() < most_trace_lines;) {
    const auto next = std::find_if(event + 1, events.end(), [&](const sim::Event& other) {
      return !crowded || other.thread == event->thread || !do_the_same(*event, other);
    });
    const ir::Origin& origin = simulation.origin_of(event->instruction);
    TraceLine& line =
        trace.emplace_back(TraceLine{event->thread, action_of(*event, origin.opcode)});
    if (event->stale) {
      line.action += fmt::format(
          " ({} thread {}'s write at {})", event->written ? "lands before" : "stale: misses",
          event->missed.thread, simulation.source_of(event->missed.instruction));
    }
    if (event->late) line.action += " (overtaken by its thread's later write)";
    if (event->phase == launch::Phase::verify) line.action.insert(0, "verify: ");
    if (next - event > 1) line.action += fmt::format(" (and {} more like it)", next - event - 1);
    if (event->kind != sim::EventKind::returns) {
      line.source = simulation.source_of(event->instruction);
    }
    event = next;
  }
  return trace;
}

// Seeking a cause takes further runs, and the finding must not be lost with them.
std::string cause_unless_stopped(engine::Simulation& simulation, const Evidence& evidence,
                                 std::span<const sim::Event> events) {
  try {
    return likely_cause(simulation, evidence, events);
  } catch (const Stopped&) {
    return "";
  }
}

}  // namespace

Finding explain(const Evidence& evidence, engine::Simulation& simulation, const std::string& device,
                std::uint64_t seed) {
  const engine::Target& target = simulation.target();
  const bool simulated = evidence.engine == Engine::sim;
  const std::vector<sim::Event> events =
      simulated ? simulation.events_of(evidence.input, evidence.trial) : std::vector<sim::Event>();

  Counterexample example{
      .subject = target.subject,
      .arch = target.arch,
      .engine = evidence.engine,
      .device = device,
      .seed = seed,
      .ptx_hash = target.probe.ptx_hash,
      .input = evidence.input,
      .schedule = evidence.trial.schedule,
      .violation = evidence.violation,
      .observed = evidence.trial.history,
      .trace = trace_of(
          is_scenario(evidence.input) ? telling_events(events, evidence, simulation) : events,
          simulation)};
  example.subject.semantics = simulation.domain().semantics;
  example.subject.semantics.reference.reset();
  return {
      .kind = evidence.violation.kind,
      .message = evidence.violation.message +
                 (simulation.kernel().discards_result ? " [when the call's result is unused]" : ""),
      .likely_cause = cause_unless_stopped(simulation, evidence, events),
      .example = std::move(example)};
}

}  // namespace atomcheck::triage
