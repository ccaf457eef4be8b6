// Proves one compiled call correct for every value and any number of threads, or says why not.
// docs/proofs.md has the argument.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.h"
#include "model/format.h"
#include "model/kind.h"
#include "model/obligation.h"
#include "model/semantics.h"
#include "symbolic/claim.h"

namespace atomcheck::symbolic {

// What the memory at the target held when the call made one of its accesses.
struct Sighting {
  std::int64_t offset = 0;  // from the target
  std::uint32_t size = 0;
  Bits bytes = 0;
  CellBits cell = 0;  // the target's own value
};

// A run of one call, checked by evaluation. Its environment is free to do anything, so real callers
// may be unable to bring it about.
struct Witness {
  CellBits operand = 0;
  CellBits expected = 0;
  std::uint32_t view_offset = 0;  // from a 16-byte boundary
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  CellBits first_cell = 0;  // the target's value when the call began
  std::vector<Sighting> sightings;
};

struct Conclusion {
  ObligationResult result;
  std::optional<ir::Label> instruction;  // the one that the reason speaks of
  std::optional<Witness> witness;        // an open obligation may have one too, as a lead
};

struct Caveat {
  Kind kind = Kind::needs_padding;
  std::optional<Witness> witness;  // of a run that needs it, unless the solver gave up
};

struct Proof {
  std::vector<Conclusion> conclusions;  // one for each Obligation that applies, in order
  std::vector<Caveat> caveats;          // what the proved obligations hold modulo
  std::optional<NanRule> nan;           // the rule that a float min or max was proved to follow
  std::vector<std::string> assumptions;
  std::string limit;  // what a complete proof stops short of, if anything

  const Conclusion& on(Obligation obligation) const {
    return conclusions[static_cast<std::size_t>(obligation)];
  }
  bool is_complete() const;
};

struct Limits {
  unsigned solver_steps = 20'000'000;  // for each query, as Z3 counts them
  unsigned lanes = 0;                  // that may work together in code that is no collective
};

// `program` is an entry that makes one call: see probe::Purpose.
Proof prove(const ir::Program& program, const Setting& setting, const Limits& limits = {});

}  // namespace atomcheck::symbolic
