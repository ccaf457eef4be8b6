#include "generate/cases.h"

#include <rapidcheck/Gen.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/shrinkable/Create.h>

#include "generate/assemble.h"
#include "generate/candidates.h"
#include "generate/values.h"

namespace atomcheck::generate {
namespace {

Case any_case(const rc::Random& random, const Domain& domain, Contention contention) {
  Random rng(random);
  const Shape shape = any_shape(rng, domain, contention);
  if (contention != Contention::alone) return assemble(rng, domain, shape);
  return assemble_on_one_cell(rng, domain, shape, edge_plan(rng, domain, 1));
}

rc::Seq<Case> smaller_cases(const Case& input, const Domain& domain) {
  std::vector<Case> smaller;
  candidates(input, domain, [&](Case candidate) {
    smaller.push_back(std::move(candidate));
    return false;
  });
  return rc::seq::fromContainer(std::move(smaller));
}

}  // namespace

rc::Gen<Case> cases(const Domain& domain, Contention contention) {
  return [=](const rc::Random& random, int /*size*/) {
    return rc::shrinkable::shrinkRecur(
        any_case(random, domain, contention),
        [=](const Case& input) { return smaller_cases(input, domain); });
  };
}

Case draw(const Domain& domain, Contention contention, std::uint64_t seed) {
  return cases(domain, contention)(rc::Random(seed)).value();
}

Case draw_large(const Domain& domain, std::uint32_t calls, std::uint64_t seed) {
  Random rng{rc::Random(seed)};
  return assemble(rng, domain, large_shape(rng, domain, calls));
}

}  // namespace atomcheck::generate
