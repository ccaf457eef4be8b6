#include "generate/addresses.h"

#include <algorithm>

#include "generate/assemble.h"
#include "generate/layout.h"
#include "support/rounding.h"

namespace atomcheck::generate {
namespace {

// A GPU has to hold the gap as real memory.
constexpr std::uint64_t longest_real_gap = std::uint64_t{1} << 24;

// Enough stored bytes on each side of a gap for any access next to a cell.
constexpr std::uint32_t gap_margin = 16;

constexpr std::uint32_t aligned_up(std::size_t bytes) {
  return static_cast<std::uint32_t>(round_up(bytes, gap_alignment));
}

class AddressCases {
 public:
  AddressCases(const Domain& domain, std::uint64_t seed)
      : domain_(domain),
        format_(domain.semantics.format),
        element_(bytes_of(format_)),
        rng_(rc::Random(seed)) {}

  // Shared memory is small, so only an index of 8 bits can be too narrow there.
  void add_late_in_shared_memory() {
    for (int draw = 0; draw < 4; ++draw) {
      Case input = alone();
      insert_zeros(input, (max_cells(domain_) - 1) * element_);
      cases_.push_back(std::move(input));
    }
  }

  void add_far_into_arrays() {
    for (const unsigned bit : {8, 16, 24, 29, 30, 31, 32, 36}) {
      for (int draw = 0; draw < 2; ++draw) add_after_gap(std::uint64_t{element_} << bit);
    }
    for (int draw = 0; draw < 4; ++draw) add_after_gap(longest_gap());
    // Only the array's length is large.
    Case input = alone();
    input.initial.resize(aligned_up(input.initial.size()) + gap_margin);
    input.gap = {static_cast<std::uint32_t>(input.initial.size()), longest_gap()};
    input.count = (input.gap.at - input.view_offset) / element_;
    cases_.push_back(std::move(input));
  }

  void add_cells_far_apart() {
    const Shape neighbours = one_block(domain_, 2, 1);
    const Shape warps = one_block(domain_, 2 * warp_size, 2);
    for (const unsigned bit : {12, 16, 20, 24, 31, 32, 33, 40}) {
      for (Shape shape : {neighbours, warps, independent_callers(domain_, 2)}) {
        shape.cells = 2;
        shape.spread = shape.rounds == 1 ? Spread::striped : Spread::uniform;
        add_apart(assemble(rng_, domain_, shape), std::uint64_t{1} << bit);
      }
    }
  }

  void add_chosen_addresses() {
    Shape crowd = one_block(domain_, warp_size, 2);
    crowd.cells = std::max(32 / element_, 4U);
    for (const std::uint32_t address :
         {0x0U, 0xfff0U, 0x7fff'fff0U, 0x8000'0000U, 0xa5c3'9e70U, 0xffff'fff0U}) {
      for (Case input : {alone(), alone(), assemble(rng_, domain_, crowd)}) {
        input.address = address;
        cases_.push_back(std::move(input));
      }
    }
  }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  Case alone() { return assemble(rng_, domain_, independent_callers(domain_, 1)); }

  // Leaves room for the stored elements.
  std::uint64_t longest_gap() const {
    const std::uint64_t elements = std::min(domain_.max_elements, max_gap_bytes) / 16 * 16 - 512;
    return std::min(elements * element_, domain_.is_sparse ? max_gap_bytes : longest_real_gap);
  }

  void insert_zeros(Case& input, std::uint32_t bytes) const {
    input.initial.insert(input.initial.begin() + input.view_offset, bytes, 0);
    input.count += bytes / element_;
    for (Call& call : input.calls) call.index += bytes / element_;
  }

  void add_after_gap(std::uint64_t bytes) {
    if (bytes > longest_gap()) return;
    Case input = alone();
    insert_zeros(input, 2 * gap_margin);
    input.gap = {aligned_up(input.view_offset + 1), bytes};
    cases_.push_back(std::move(input));
  }

  // Moves the second of two adjacent cells to `distance` bytes after the first.
  void add_apart(Case input, std::uint64_t distance) {
    const std::uint32_t half = aligned_up(input.initial.size()) + gap_margin;
    if (distance - half > longest_gap()) return;
    const std::uint32_t first = std::ranges::min(input.calls, {}, &Call::index).index;
    const std::uint32_t moved = first + half / element_;

    const std::vector<std::uint8_t> copy = input.initial;
    input.initial.resize(half);
    input.initial.insert(input.initial.end(), copy.begin(), copy.end());
    input.count += half / element_;
    for (Call& call : input.calls) {
      if (call.index == first) continue;
      store(input.initial, offset_of(input, format_, moved), format_,
            load(copy, offset_of(input, format_, call.index), format_));
      call.index = moved;
    }
    input.gap = {half, distance - half};
    // From an address with no low bit set, nothing carries into a second bit.
    if (domain_.is_sparse) input.address = 0;
    cases_.push_back(std::move(input));
  }

  const Domain& domain_;
  Format format_;
  std::uint32_t element_;
  Random rng_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Case> wide_addresses(const Domain& domain, std::uint64_t seed) {
  AddressCases cases(domain, seed);
  if (domain.space == Space::shared) {
    if (domain.takes_index) cases.add_late_in_shared_memory();
    return cases.take();
  }
  cases.add_far_into_arrays();
  cases.add_cells_far_apart();
  if (domain.is_sparse) cases.add_chosen_addresses();
  return cases.take();
}

}  // namespace atomcheck::generate
