// Loads, stores and atomics on a path. Local memory is the thread's own. At and around the target,
// other threads may have changed every byte since the last access, unless a lock keeps them out.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "symbolic/code.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// Nothing unless the action is an access.
std::optional<Request> request_of(const ir::Action& action);

class Memory {
 public:
  // `lock` may be null.
  Memory(const Code& code, const Claim& claim, Solver& solver, const Lock* lock, Survey& survey)
      : code_(code),
        claim_(claim),
        solver_(solver),
        survey_(survey),
        variables_(code.program, claim, solver, lock, survey) {}

  // The paths that come out of the instruction at `path.next`, still standing at it: one for each
  // place that the address can be, and for each outcome of a compare-and-swap.
  Paths perform(Path path, const Request& request);

  void fence(Path& path, const ir::Fence& fence) const;

 private:
  Term place_near_target(const ir::Address& address, Term sum) const;
  Term place_of(const Path& path, const ir::Address& address);
  Term place_of(Term sum, const ir::Address& address, bool on_target);
  std::vector<Bits> places(const Path& path, Term place);
  Paths perform_at(Path path, const Request& request, Bits place) const;
  Paths perform_on_target(Path path, const Request& request, std::int64_t offset) const;
  Path perform_off_target(Path path, const Request& request) const;
  Bytes surroundings(Path& path, const Request& request) const;
  Access describe(const Path& path, const Request& request, std::int64_t offset) const;
  void record(Path& path, const Request& request, Access access, Bytes memory) const;

  const Code& code_;
  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  Variables variables_;
  std::map<std::tuple<Term, ir::Space, bool>, Term> places_;
};

}  // namespace atomcheck::symbolic
