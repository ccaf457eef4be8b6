#include "triage/shape_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <tuple>
#include <vector>

#include "generate/shapes.h"

namespace atomcheck::triage {
namespace {

struct LaunchShape {
  bool is_grid = false;
  std::uint32_t whole = 0;
  Axes axes;

  auto operator<=>(const LaunchShape&) const = default;
};

LaunchShape shape_of(const Case& input) {
  if (input.grid_axes != Axes()) return {true, input.blocks, input.grid_axes};
  return {false, input.threads_per_block, input.block_axes};
}

std::string listed(const std::set<LaunchShape>& shapes) {
  std::map<bool, std::vector<std::string>> names;
  for (const LaunchShape& shape : shapes)
    names[shape.is_grid].push_back(text_of(shape.whole, shape.axes));
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (const auto& [is_grid, some] : names) {
    parts.push_back(fmt::format("{} of {}", is_grid ? "grids" : "blocks", fmt::join(some, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

std::string launch_text(const Case& input) {
  const LaunchShape shape = shape_of(input);
  return fmt::format("a {} of {} {}", shape.is_grid ? "grid" : "block",
                     text_of(shape.whole, shape.axes), shape.is_grid ? "blocks" : "threads");
}

std::string shapes_text(const generate::Domain& domain, Kind caveat, std::span<const Case> cases,
                        const std::set<const Case*>& failed) {
  std::set<LaunchShape> wrong;
  std::set<LaunchShape> right;
  if (caveat == Kind::block_size) right = {{false, 32}, {false, 64}, {false, 128}, {false, 256}};
  for (const Case& input : cases) {
    if (generate::shape_caveat(domain, input) != caveat) continue;
    (failed.contains(&input) ? wrong : right).insert(shape_of(input));
  }
  std::erase_if(right, [&](const LaunchShape& shape) { return wrong.contains(shape); });

  const std::string others = right.empty() ? "" : " and in " + listed(right);
  return fmt::format(". It fails in {}; it passes in {}", listed(wrong),
                     caveat == Kind::block_size ? listed(right) : "one dimension" + others);
}

}  // namespace atomcheck::triage
