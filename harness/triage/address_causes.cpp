// Mistakes in which bytes a call touches.
#include <fmt/format.h>

#include <algorithm>

#include "triage/clues.h"

namespace atomcheck::triage {
namespace {

bool is_in_allocation(const sim::Event& event) {
  return event.kind <= sim::EventKind::atomic && event.variable.empty();
}

std::string cast_too_wide(const Clues& clues) {
  const std::uint32_t size = bytes_of(clues.semantics.format);
  const bool is_cast = std::ranges::any_of(clues.events, [&](const sim::Event& event) {
    return is_in_allocation(event) && event.offset == clues.cell && event.size > size &&
           (event.size > 4 || event.offset % 4 != 0);
  });
  if (!is_cast) return "";
  return fmt::format(
      "The pointer is cast to a type wider than the {}-byte cell. Use a word of the cell's size, "
      "or round the address down and pick the lane.",
      size);
}

// The call misses its cell by just what dropping the high bits of its place would.
std::string cut_index(const Clues& clues) {
  const Case& input = clues.evidence.input;
  const auto first = std::ranges::find_if(clues.events, is_in_allocation);
  if (input.calls.size() != 1 || first == clues.events.end() || clues.is_on_cell(*first)) return "";
  const std::int64_t size = bytes_of(clues.semantics.format);
  const std::int64_t offset = clues.cell - input.view_offset;
  const auto lands_there = [&](std::int64_t value, unsigned bits, std::int64_t scale) {
    const std::int64_t low = value & ((std::int64_t{1} << bits) - 1);
    return std::ranges::any_of(std::array{low, low - (std::int64_t{1} << bits)}, [&](auto cut) {
      const std::int64_t within = input.view_offset + cut * scale - first->offset;
      return value >> (bits - 1) != 0 && within >= 0 && within < first->size;
    });
  };
  for (const unsigned bits : {32U, 24U, 16U, 8U}) {
    const bool by_index = lands_there(offset / size, bits, size);
    if (!by_index && !lands_there(offset, bits, 1)) continue;
    return fmt::format(
        "The {} is cut to {} bits, so the call goes to byte {} instead of byte {}. "
        "Work it out in a size_t.",
        by_index ? "index" : "byte offset", bits, first->offset, clues.cell);
  }
  return "";
}

}  // namespace

std::string cause_in_address(const Clues& clues) {
  const std::string cause = cut_index(clues);
  return cause.empty() ? cast_too_wide(clues) : cause;
}

std::string cause_of_changed_neighbour(const Clues& clues) {
  if (std::string cause = cause_in_address(clues); !cause.empty()) return cause;
  const std::uint32_t size = bytes_of(clues.semantics.format);
  const auto wider = std::ranges::find_if(clues.events, [&](const sim::Event& event) {
    return clues.is_on_cell(event) && event.size > size && event.written;
  });
  if (wider == clues.events.end()) return "";
  const bool is_swap = wider->expected.has_value();
  if (clues.evidence.input.calls.size() > 1 && clues.semantics.collective == Collective::none) {
    if (clues.uses(".add") && !clues.uses(".cas") && !clues.uses(".exch")) {
      return "A carry spills into the other lane, where calls see it before it is taken back.";
    }
    return is_swap ? ""
                   : "The whole word is written back from an old copy, which undoes a neighbour's "
                     "write.";
  }
  if (wider->size == 4 && *wider->written >> 24 == 0xff && !is_float(clues.lane)) {
    return "A negative result is sign-extended into the word. Mask it before shifting it in.";
  }
  return is_swap ? "The new word does not keep the other lanes. Check the mask and the shift."
                 : "The op is done on the whole word, so it spills into the other lanes.";
}

}  // namespace atomcheck::triage
