#include <fmt/format.h>

#include <algorithm>

#include "report/html_figures.h"

namespace atomcheck::report {
namespace {

constexpr std::int64_t bytes_per_word = 4;
constexpr std::int64_t farthest_shown_byte = 16;

enum class Part : std::uint8_t { target, other_target, neighbour, outside };

struct ShownByte {
  std::int64_t offset = 0;
  Part part = Part::outside;
  std::optional<std::uint8_t> before;
  std::optional<std::uint8_t> after;
};

// Of the calls that the judge picked out, or else of all, the cell nearest to the violation.
std::int64_t target_of(const Counterexample& example, std::int64_t concerned) {
  std::vector<std::int64_t> cells;
  const auto add = [&](const Call& call) {
    if (call.role != Role::subject) return;
    cells.push_back(offset_of(example.input, example.subject.semantics.format, call.index));
  };
  for (const std::uint32_t call : example.violation.calls) add(example.input.calls[call]);
  if (cells.empty()) std::ranges::for_each(example.input.calls, add);
  if (cells.empty()) return 0;
  const std::int64_t size = bytes_of(example.subject.semantics.format);
  return std::ranges::min(cells, {}, [&](std::int64_t cell) {
    return std::max(cell - concerned, concerned - (cell + size - 1));
  });
}

ShownByte byte_at(const Counterexample& example, std::int64_t offset, std::int64_t target) {
  const Case& input = example.input;
  if (offset < 0 || offset >= std::ssize(input.initial)) {
    const auto& changes = example.observed.guard_changes;
    const auto change = std::ranges::find(changes, offset, &GuardChange::offset);
    if (change == changes.end()) return {offset};
    return {offset, Part::outside, change->before, change->after};
  }
  const Format format = example.subject.semantics.format;
  const std::int64_t cell = offset - offset % bytes_of(format);
  const bool is_aimed_at = std::ranges::any_of(input.calls, [&](const Call& call) {
    return call.role == Role::subject && offset_of(input, format, call.index) == cell;
  });
  const auto at = static_cast<std::size_t>(offset);
  ShownByte byte{offset, is_aimed_at ? Part::other_target : Part::neighbour, input.initial[at]};
  if (cell == target) byte.part = Part::target;
  if (!example.observed.final.empty()) byte.after = example.observed.final[at];
  return byte;
}

// Whole words: those of the target, of the violation, and of any overrun close by.
std::vector<ShownByte> bytes_to_show(const Counterexample& example) {
  const std::int64_t concerned = std::clamp<std::int64_t>(
      example.violation.offset, -farthest_shown_byte, max_global_bytes + farthest_shown_byte);
  const std::int64_t target = target_of(example, concerned);
  std::int64_t first = target;
  std::int64_t last = target + bytes_of(example.subject.semantics.format) - 1;
  const auto include = [&](std::int64_t offset, std::int64_t size) {
    if (offset < target - farthest_shown_byte || offset > target + farthest_shown_byte) return;
    first = std::min(first, offset);
    last = std::max(last, offset + std::min(size, farthest_shown_byte) - 1);
  };
  include(concerned, 1);
  for (const Overrun& overrun : example.observed.overruns) include(overrun.offset, overrun.size);

  std::vector<ShownByte> bytes;
  for (std::int64_t at = first & -bytes_per_word; at <= (last | (bytes_per_word - 1)); ++at) {
    bytes.push_back(byte_at(example, at, target));
  }
  return bytes;
}

std::string_view class_of(Part part) {
  switch (part) {
    case Part::target: return "target";
    case Part::other_target: return "other-target";
    case Part::neighbour: return "neighbour";
    case Part::outside: break;
  }
  return "outside";
}

std::string byte_cell(const ShownByte& byte, std::optional<std::uint8_t> value, bool changed) {
  const std::string_view unknown = byte.part == Part::outside ? "··" : "?";
  return fmt::format(R"(<td class="{}{}">{}</td>)", class_of(byte.part), changed ? " changed" : "",
                     value ? fmt::format("{:02x}", *value) : std::string(unknown));
}

std::string part_labels(const std::vector<ShownByte>& bytes) {
  std::string labels;
  for (auto first = bytes.begin(); first != bytes.end();) {
    const auto last = std::find_if(first, bytes.end(),
                                   [&](const ShownByte& byte) { return byte.part != first->part; });
    std::string label(class_of(first->part));
    std::ranges::replace(label, '-', ' ');
    labels += fmt::format(R"(<th colspan="{}">{}</th>)", last - first, label);
    first = last;
  }
  return labels;
}

}  // namespace

std::string memory_figure(const Counterexample& example) {
  const std::vector<ShownByte> bytes = bytes_to_show(example);
  std::string offsets;
  std::string before;
  std::string after;
  for (const ShownByte& byte : bytes) {
    offsets += fmt::format("<th>{}</th>", byte.offset);
    before += byte_cell(byte, byte.before, false);
    after += byte_cell(byte, byte.after, byte.after && byte.after != byte.before);
  }
  return fmt::format(
      R"(<table class="bytes"><tr><th>byte</th>{}</tr><tr class="before"><th>before</th>{}</tr>)"
      R"(<tr class="after"><th>after</th>{}</tr><tr><th></th>{}</tr></table>)",
      offsets, before, after, part_labels(bytes));
}

}  // namespace atomcheck::report
