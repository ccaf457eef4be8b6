// Loads, stores and atomics on a path. Local memory is the thread's own. At and around the target,
// other threads may have changed every byte since the last access.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "symbolic/claim.h"
#include "symbolic/path.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {

Term value_of(const Path& path, const ir::Operand& operand);

// What `atomic` stores where it finds `old`.
Term updated(const ir::Atomic& atomic, Space space, Term old, Term value, Term expected);

// Each function gives the paths that come out of the instruction at `path.next`, still standing
// at it: one for each place that the address can be, and for each outcome of a compare-and-swap.
class Memory {
 public:
  Memory(const ir::Program& program, const Claim& claim, Solver& solver)
      : program_(program), claim_(claim), solver_(solver) {}

  Paths perform(const Path& path, const ir::Load& load);
  Paths perform(const Path& path, const ir::Store& store);
  Paths perform(const Path& path, const ir::Atomic& atomic);

 private:
  enum class Region : std::uint8_t { target, local, result };

  struct Located {
    Path path;
    Region region = Region::target;
    Access access;  // what the address settles of it
  };

  // Paths on which the address cannot be followed go to `lost`.
  std::vector<Located> locate(const Path& path, const ir::Address& address, const Access& access,
                              Paths& lost);
  Term place_near_target(const ir::Address& address, Term sum) const;
  Term place_of(const Path& path, const ir::Address& address);
  std::vector<Bits> places(const Path& path, Term place);
  bool covers_callers(ir::Scope scope) const;
  Term read(Located& located) const;
  void record(Located& located, Term before, std::optional<Term> written) const;
  Paths compare_exchange(Located located, const ir::Atomic& atomic) const;

  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  std::map<std::pair<Term, Term>, std::vector<Bits>> places_;
};

}  // namespace atomcheck::symbolic
