#include "generate/classes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "generate/value_classes.h"

namespace atomcheck::generate {
namespace {

// Addresses and values are read off this many calls, so that a large case costs no more.
constexpr std::size_t sampled_calls = 64;

void classify_call(Classes& classes, const Semantics& semantics, const Case& input,
                   const Call& call) {
  const std::uint32_t offset = offset_of(input, semantics.format, call.index);
  classes.set(static_cast<AddressClass>(offset % 4), true);
  classes.set(AddressClass::first_element, call.index == 0);
  classes.set(AddressClass::last_element, call.index + 1 == input.count);
  classify_values(classes, semantics, load(input.initial, offset, semantics.format), call);
}

void classify_cells(Classes& classes, Format format, const Case& input) {
  std::vector<std::uint32_t> calls_on(input.count);
  for (const Call& call : input.calls) {
    classes.set(Contention::bystander, call.role == Role::bystander);
    if (call.role == Role::subject) ++calls_on[call.index];
  }
  std::size_t cells = 0;
  for (std::uint32_t index = 0; index < input.count; ++index) {
    if (calls_on[index] == 0) continue;
    ++cells;
    const bool mid_word = offset_of(input, format, index) % 4 != 0;
    classes.set(Contention::whole_word, mid_word && index > 0 && calls_on[index - 1] > 0);
  }
  const std::size_t busiest = std::ranges::max(calls_on);
  classes.set(Contention::hot_cell, busiest == input.calls.size());
  classes.set(Contention::skewed, cells >= 3 && 2 * busiest > input.calls.size());
  classes.set(Contention::scattered, cells >= 8 && 4 * busiest <= input.calls.size());
}

void classify_threads(Classes& classes, const Semantics& semantics, const Case& input) {
  const std::uint32_t width = input.threads_per_block;
  const std::uint32_t first = input.calls.front().thread;
  const std::uint32_t last = input.calls.back().thread;
  const std::uint32_t rounds = rounds_of(input);
  const bool one_block = first / width == last / width;
  const bool one_warp = one_block && first % width / warp_size == last % width / warp_size;
  const bool everyone_calls = input.calls.size() == std::size_t{input.blocks} * width * rounds;
  const auto first_calls = std::ranges::count(input.calls, first, &Call::thread);

  classes.set(Contention::one_warp, one_warp && first != last);
  classes.set(Contention::many_warps, !one_warp && width > warp_size);
  classes.set(Contention::many_blocks, !one_block);
  classes.set(Contention::many_calls, rounds >= 8);
  classes.set(Contention::starved, rounds >= 16 && first_calls == 1);
  if (semantics.collective != Collective::none) return;
  classes.set(Contention::divergent, width > 1 && !everyone_calls);
  classes.set(Contention::partial_warp, width > 1 && width % warp_size != 0);
}

void reach_contention(Classes& classes, const Domain& domain) {
  const Collective collective = domain.semantics.collective;
  const std::uint32_t width = domain.block_size;
  const bool threads = collective == Collective::none && width != 1;
  const bool warps = width == 0 || width > warp_size;
  const bool rivals =
      allows_many_blocks(domain) || threads || (collective == Collective::warp && warps);

  for (const Contention always :
       {Contention::alone, Contention::hot_cell, Contention::many_calls}) {
    classes.set(always, true);
  }
  classes.set(Contention::whole_word, bytes_of(domain.semantics.format) < 4);
  classes.set(Contention::one_warp,
              collective != Collective::block && (width == 0 || (threads && !warps)));
  classes.set(Contention::many_warps, warps);
  classes.set(Contention::many_blocks, allows_many_blocks(domain));
  classes.set(Contention::divergent, threads);
  classes.set(Contention::partial_warp, threads && (width == 0 || width % warp_size != 0));
  classes.set(Contention::skewed, threads);
  classes.set(Contention::scattered, threads && warps);
  classes.set(Contention::bystander, rivals);
  classes.set(Contention::starved, rivals);
}

}  // namespace

std::string_view Classes::name(std::size_t index) {
  // clang-format off
  constexpr std::array<std::string_view, count> names{
      "address/byte-0", "address/byte-1", "address/byte-2", "address/byte-3",
      "address/first-element", "address/last-element", "address/odd-length", "address/one-element",
      "address/mid-word-view", "address/global", "address/shared", "address/far", "address/chosen",
      "launch/block-axes", "launch/grid-axes", "launch/hundreds-of-blocks",
      "value/zero", "value/negative-zero", "value/subnormal", "value/largest", "value/infinity",
      "value/quiet-nan", "value/signalling-nan", "value/tie", "value/cancellation",
      "value/absorption", "value/overflow", "value/wrap", "value/random-bits", "value/cas-hit",
      "contention/alone", "contention/hot-cell", "contention/whole-word", "contention/one-warp",
      "contention/many-warps", "contention/many-blocks", "contention/divergent",
      "contention/partial-warp", "contention/skewed", "contention/scattered",
      "contention/many-calls", "contention/bystander", "contention/starved"};
  // clang-format on
  return names.at(index);
}

std::vector<std::uint32_t> Classes::combinations() const {
  std::vector<std::uint32_t> numbers;
  for (std::size_t contention = first_contention; contention < count; ++contention) {
    for (std::size_t byte = 0; byte < 4 && has(contention); ++byte) {
      const std::size_t row = (contention - first_contention) * 4 + byte;
      for (std::size_t value = first_value; value < first_contention && has(byte); ++value) {
        if (has(value))
          numbers.push_back(row * (first_contention - first_value) + value - first_value);
      }
    }
  }
  return numbers;
}

Classes classify(const Semantics& semantics, const Case& input) {
  Classes classes;
  classes.set(AddressClass::odd_length, input.count % 2 == 1);
  classes.set(AddressClass::one_element, input.count == 1);
  classes.set(AddressClass::mid_word_view, input.view_offset % 4 != 0);
  classes.set(input.space == Space::global ? AddressClass::global : AddressClass::shared, true);
  classes.set(AddressClass::far, input.gap.bytes != 0);
  classes.set(AddressClass::chosen, input.address.has_value());
  classes.set(LaunchClass::block_axes, input.block_axes != Axes());
  classes.set(LaunchClass::grid_axes, input.grid_axes != Axes());
  classes.set(LaunchClass::hundreds_of_blocks, input.blocks >= 200);
  for (const Call& call :
       std::span(input.calls).first(std::min(input.calls.size(), sampled_calls))) {
    if (call.role == Role::subject) classify_call(classes, semantics, input, call);
  }

  const bool alone = is_solo(input, semantics.collective);
  classes.set(Contention::alone, alone);
  if (input.calls.size() > 1) classify_threads(classes, semantics, input);
  if (!alone) classify_cells(classes, semantics.format, input);
  return classes;
}

Classes reachable(const Domain& domain) {
  const unsigned bytes = bytes_of(domain.semantics.format);
  Classes classes;
  for (unsigned byte = 0; byte < 4; byte += bytes)
    classes.set(static_cast<AddressClass>(byte), true);
  for (const AddressClass always : {AddressClass::first_element, AddressClass::last_element,
                                    AddressClass::odd_length, AddressClass::one_element}) {
    classes.set(always, true);
  }
  classes.set(AddressClass::mid_word_view, bytes < 4);
  classes.set(domain.space == Space::global ? AddressClass::global : AddressClass::shared, true);
  reach_values(classes, domain.semantics);
  reach_contention(classes, domain);
  return classes;
}

std::vector<Contention> contended_classes(const Domain& domain) {
  const Classes classes = reachable(domain);
  std::vector<Contention> contended;
  for (auto index = static_cast<int>(Contention::hot_cell);
       index <= static_cast<int>(Contention::starved); ++index) {
    const auto contention = static_cast<Contention>(index);
    if (classes.has(contention)) contended.push_back(contention);
  }
  return contended;
}

}  // namespace atomcheck::generate
