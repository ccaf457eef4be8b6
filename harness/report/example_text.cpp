#include "report/example_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/fields.h"
#include "model/names.h"
#include "report/text.h"

namespace atomcheck::report {
namespace {

constexpr std::size_t most_cells = 6;
constexpr std::size_t most_calls = 8;
constexpr std::size_t most_steps = 24;
constexpr std::size_t most_columns = 4;

std::string extent_text(std::uint32_t whole, Axes axes, std::string_view noun) {
  return axes == Axes() ? counted(whole, noun) : fmt::format("{} {}s", text_of(whole, axes), noun);
}

std::string layout_line(const Case& input, Format format) {
  const std::string view =
      input.view_offset == 0 ? "" : fmt::format(", from byte {}", input.view_offset);
  const std::string address =
      input.address ? fmt::format(" at an address that ends in {:#010x}", *input.address) : "";
  return fmt::format("{}[{}]{} in {} of {} memory{}; {} of {}", name_of(format),
                     input.count + input.gap.bytes / bytes_of(format), view,
                     counted(input.initial.size() + input.gap.bytes, "byte"), name_of(input.space),
                     address, extent_text(input.blocks, input.grid_axes, "block"),
                     extent_text(input.threads_per_block, input.block_axes, "thread"));
}

std::string scenario_line(const Subject& subject, const Case& input) {
  const std::string verify = subject.scenario ? subject.scenario->verify : "";
  return fmt::format("{}{} in {} of {}{}", subject.setup.empty() ? "" : subject.setup + "(), then ",
                     subject.call, counted(input.blocks, "block"),
                     counted(input.threads_per_block, "thread"),
                     verify.empty() ? "" : fmt::format(", then {}()", verify));
}

std::string cell_line(const Counterexample& example, std::size_t offset) {
  const Semantics& semantics = example.subject.semantics;
  const Format format = semantics.format;
  const CellBits before = load(example.input.initial, offset, format);
  std::string line =
      fmt::format("@{} holds {}", example.input.gap.widen(static_cast<std::int64_t>(offset)),
                  describe_cell(semantics, before));
  if (example.observed.final.size() != example.input.initial.size()) return line;
  const CellBits after = load(example.observed.final, offset, format);
  return after == before ? line
                         : fmt::format("{}, and ends as {}", line, describe_cell(semantics, after));
}

// Of many calls: those that the judge picked out, then the first with each other operand.
std::set<std::size_t> calls_to_show(const Counterexample& example) {
  const std::vector<Call>& calls = example.input.calls;
  std::set<std::size_t> shown;
  std::set<CellBits> operands;
  const auto show = [&](std::size_t index) {
    if (index >= calls.size() || shown.size() == most_calls) return;
    if (operands.insert(calls[index].operand).second || calls.size() <= most_calls)
      shown.insert(index);
  };
  std::ranges::for_each(example.violation.calls, show);
  for (std::size_t index = 0; index < calls.size(); ++index) show(index);
  return shown;
}

// The start shows how it came about, and the end how it went wrong.
std::vector<TraceLine> abridged(const std::vector<TraceLine>& trace) {
  if (trace.size() <= most_steps) return trace;
  std::vector<TraceLine> steps(trace.begin(), trace.begin() + most_steps / 2);
  steps.push_back({steps.back().thread, fmt::format("... {} more", trace.size() - most_steps), ""});
  steps.insert(steps.end(), trace.end() - most_steps / 2, trace.end());
  return steps;
}

}  // namespace

std::string call_line(const Counterexample& example, std::size_t index) {
  const Semantics& semantics = example.subject.semantics;
  const Call& call = example.input.calls[index];
  const bool bystander = call.role == Role::bystander;
  const std::string_view op =
      semantics.op == Op::reference ? example.subject.reference : name_of(semantics.op);
  std::string line =
      fmt::format("thread {}: {} @{}, ", call.thread, bystander ? "other code stores" : op,
                  example.input.gap.widen(offset_of(example.input, semantics.format, call.index)));
  if (semantics.op == Op::cas && !bystander)
    line += describe_cell(semantics, call.expected) + " to ";
  line += bystander ? describe_cell(semantics, call.operand)
                    : describe_operand(semantics, call.operand);
  if (index < example.observed.records.size() && !bystander && semantics.returns != Returns::none) {
    line += " returns " + describe_cell(semantics, example.observed.records[index].returned);
  }
  return line;
}

std::vector<std::string> input_lines(const Counterexample& example) {
  const Case& input = example.input;
  if (is_scenario(input)) return {scenario_line(example.subject, input)};
  const Format format = example.subject.semantics.format;
  std::vector<std::string> lines{layout_line(input, format)};

  const std::size_t element = bytes_of(format);
  const std::size_t cells = input.initial.size() / element;
  const auto concerned =
      static_cast<std::size_t>(std::max<std::int64_t>(example.violation.offset, 0)) / element;
  const std::size_t first = std::min(concerned - std::min<std::size_t>(concerned, 2),
                                     cells - std::min(cells, most_cells));
  for (std::size_t cell = first; cell < std::min(first + most_cells, cells); ++cell) {
    lines.push_back(cell_line(example, cell * element));
  }

  const std::set<std::size_t> shown = calls_to_show(example);
  std::size_t unmentioned = input.calls.size();
  for (const std::size_t index : shown) {
    const auto alike = static_cast<std::size_t>(
        std::ranges::count(input.calls, input.calls[index].operand, &Call::operand));
    const std::size_t others = input.calls.size() > most_calls ? alike - 1 : 0;
    lines.push_back(call_line(example, index) +
                    (others > 0
                         ? fmt::format(" (and {} with this operand)", counted(others, "more call"))
                         : ""));
    unmentioned -= 1 + others;
  }
  if (unmentioned > 0) lines.push_back("and " + counted(unmentioned, "other call"));
  return lines;
}

std::vector<std::string> step_lines(const Counterexample& example, std::size_t width) {
  const std::vector<TraceLine> steps = abridged(example.trace);
  if (steps.empty()) return {};
  std::set<std::uint32_t> threads;
  std::size_t source_width = 0;
  std::size_t action_width = 0;
  for (const TraceLine& step : steps) {
    threads.insert(step.thread);
    source_width = std::max(source_width, short_source(step.source).size() + 2);
    action_width = std::max(action_width, step.action.size() + 2);
  }

  std::vector<std::string> lines;
  if (threads.size() > most_columns) {
    for (const TraceLine& step : steps) {
      lines.push_back(fmt::format("{:{}}thread {:<5}{}", short_source(step.source), source_width,
                                  step.thread, step.action));
    }
    return lines;
  }
  // Only one column has text on a line, so columns may overlap where the terminal is narrow.
  const std::size_t spare = width - std::min(width, source_width + action_width);
  const std::size_t step_right = std::max<std::size_t>(
      std::min(action_width, spare / std::max<std::size_t>(threads.size() - 1, 1)), 12);
  std::string heading(source_width, ' ');
  for (const std::uint32_t thread : threads)
    heading += fmt::format("thread {:<{}}", thread, step_right - 7);
  lines.push_back(heading.erase(heading.find_last_not_of(' ') + 1));
  for (const TraceLine& step : steps) {
    const auto column =
        static_cast<std::size_t>(std::distance(threads.begin(), threads.find(step.thread)));
    lines.push_back(fmt::format("{:{}}{}", short_source(step.source),
                                source_width + column * step_right, step.action));
  }
  return lines;
}

// An expected or observed value is a lane's, unless the op has only the whole cell to speak of.
std::string value_text(const Counterexample& example, const std::optional<CellBits>& value) {
  if (!value) return "";
  const Semantics& semantics = example.subject.semantics;
  const Kind kind = example.violation.kind;
  const bool is_neighbour =
      kind == Kind::neighbour_changed || kind == Kind::neighbour_canonicalised;
  const bool is_whole = !has_lane_arithmetic(semantics) || facts(semantics.op).ties_lanes;
  return is_whole && !is_neighbour ? describe_cell(semantics, *value)
                                   : describe(lane_format(semantics.format), *value);
}

}  // namespace atomcheck::report
