#include "generate/layout.h"

#include "generate/values.h"

namespace atomcheck::generate {
namespace {

// Elements before the view, before the cells, after the cells and after the view.
constexpr std::uint32_t margins = 4;
constexpr std::uint32_t widest_margin = 3;

std::uint32_t margin(Random& rng, unsigned percent) {
  return rng.chance(percent) ? rng.between(1U, widest_margin) : 0;
}

}  // namespace

Layout any_layout(Random& rng, const Domain& domain, std::uint32_t cells) {
  const Format format = domain.semantics.format;
  const std::uint32_t before_view = margin(rng, 35);
  Layout layout{.first_cell = margin(rng, 60)};
  Case& input = layout.input;
  input.space = domain.space;
  input.view_offset = before_view * bytes_of(format);
  input.count = layout.first_cell + cells + margin(rng, 55);
  input.initial.resize(offset_of(input, format, input.count + margin(rng, 25)));

  for (std::size_t offset = 0; offset < input.initial.size(); offset += bytes_of(format)) {
    store(input.initial, offset, format, neighbour_value(rng, domain));
  }
  return layout;
}

Layout word_layout(Random& rng, const Domain& domain, std::uint32_t cells) {
  while (true) {
    Layout layout = any_layout(rng, domain, cells);
    if (offset_of(layout.input, domain.semantics.format, layout.first_cell) % 4 == 0) return layout;
  }
}

std::uint32_t max_cells(const Domain& domain) {
  const std::uint32_t bytes = domain.space == Space::shared ? max_shared_bytes : max_global_bytes;
  return bytes / bytes_of(domain.semantics.format) - margins * widest_margin;
}

}  // namespace atomcheck::generate
