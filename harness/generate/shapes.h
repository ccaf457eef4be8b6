// Who calls, how often, and on how many cells: the launch shapes of the contention classes.
#pragma once

#include <cstdint>
#include <optional>

#include "generate/classes.h"
#include "generate/domain.h"
#include "generate/random.h"
#include "model/kind.h"

namespace atomcheck::generate {

enum class Spread : std::uint8_t { uniform, skewed, striped };

struct Shape {
  std::uint32_t blocks = 1;
  std::uint32_t threads_per_block = 1;
  std::uint32_t rounds = 1;
  std::uint32_t cells = 1;
  Spread spread = Spread::uniform;
  unsigned call_percentage = 100;  // the percentage of rounds in which a thread calls
  bool two_callers = false;        // only the first and the last thread call
  bool starves = false;            // the first thread makes one call, which should come last
  bool bystander = false;          // the last thread writes to one of the cells instead
};

// The smallest launch in which `callers` threads or collectives run independently of each other,
// as far as the domain allows. The last of them is the launch's last.
Shape independent_callers(const Domain& domain, std::uint32_t callers);

// One block of about that many threads, all on one cell.
Shape one_block(const Domain& domain, std::uint32_t threads, std::uint32_t rounds);

// The size nearest to `wanted` that the subject is expected to work with.
std::uint32_t block_size_for(const Domain& domain, std::uint32_t wanted);

// Code is often not written for some launches, and nobody said that this code is. Gives the caveat
// that a fault in such a launch counts as.
std::optional<Kind> shape_caveat(const Domain& domain, const Case& input);

Shape any_shape(Random& rng, const Domain& domain, Contention contention);

// About `calls` calls.
Shape large_shape(Random& rng, const Domain& domain, std::uint32_t calls);

}  // namespace atomcheck::generate
