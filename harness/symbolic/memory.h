// Loads, stores and atomics on a path. Local memory is the thread's own. At and around the target,
// other threads may have changed every byte since the last access, unless a lock keeps them out.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// Nothing unless the action is an access.
std::optional<Request> request_of(const ir::Action& action);

class Memory {
 public:
  // `lock` may be null.
  Memory(const ir::Program& program, const Claim& claim, Solver& solver, const Lock* lock,
         Survey& survey)
      : program_(program),
        claim_(claim),
        solver_(solver),
        variables_(program, claim, solver, lock, survey) {}

  // The paths that come out of the instruction at `path.next`, still standing at it: one for each
  // place that the address can be, and for each outcome of a compare-and-swap.
  Paths perform(Path path, const Request& request);

  void fence(Path& path, const ir::Fence& fence) const;

 private:
  Term place_near_target(const ir::Address& address, Term sum) const;
  Term place_of(const Path& path, const ir::Address& address);
  std::vector<Bits> places(const Path& path, Term place);
  Paths perform_at(Path path, const Request& request, Bits place) const;
  Paths perform_on_target(Path path, const Request& request, std::int64_t offset) const;
  Path perform_off_target(Path path, const Request& request) const;
  Bytes surroundings(const Path& path, const Request& request) const;
  Access describe(const Path& path, const Request& request, std::int64_t offset) const;
  void record(Path& path, const Request& request, Access access, Bytes memory) const;

  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  Variables variables_;
  std::map<std::pair<Term, Term>, std::vector<Bits>> places_;
  mutable std::map<std::pair<Term, unsigned>, Term> still_cells_;
};

}  // namespace atomcheck::symbolic
