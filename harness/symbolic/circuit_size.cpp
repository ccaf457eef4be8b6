#include "symbolic/circuit_size.h"

#include <unordered_set>
#include <vector>

namespace atomcheck::symbolic {
namespace {

std::uint64_t own_size(const z3::expr& node) {
  if (!node.is_bv()) return 0;
  const std::uint64_t width = node.get_sort().bv_size();
  switch (node.decl().decl_kind()) {
    // Simplification writes a negation as a product with a constant, which it puts first.
    case Z3_OP_BMUL: return (node.num_args() - (node.arg(0).is_numeral() ? 2 : 1)) * width * width;
    case Z3_OP_BUDIV_I:
    case Z3_OP_BUREM_I:
    case Z3_OP_BSDIV_I:
    case Z3_OP_BSREM_I: return 10 * width * width;
    default: return 0;
  }
}

}  // namespace

std::uint64_t circuit_size(const z3::goal& goal) {
  std::uint64_t size = 0;
  std::unordered_set<unsigned> seen;
  std::vector<z3::expr> pending{goal.as_expr()};
  while (!pending.empty()) {
    const z3::expr node = pending.back();
    pending.pop_back();
    if (!seen.insert(node.id()).second) continue;
    size += own_size(node);
    for (unsigned index = 0; index < node.num_args(); ++index) pending.push_back(node.arg(index));
  }
  return size;
}

}  // namespace atomcheck::symbolic
