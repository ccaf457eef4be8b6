// One way through a call: its state, the condition for getting there, and the accesses it made.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.h"
#include "symbolic/bytes.h"
#include "symbolic/term.h"

namespace atomcheck::symbolic {

// An access to memory at or near the target.
struct Access {
  ir::Label instruction = 0;
  std::int64_t offset = 0;  // from the target
  unsigned size = 0;
  unsigned alignment = 0;
  bool strong = false;  // atomic with respect to every caller
  bool writes = false;
  bool assumed = false;  // made in an induction's hypothesis, and checked on other paths
  Term before, after;    // the bytes accessed
  Term target_before, target_after;

  bool operator==(const Access&) const = default;
};

enum class Stage : std::uint8_t {
  running,
  retrying,  // back at the head of a loop that has accessed the target
  returned,
  trapped,
  covered,   // it goes round again, and the induction speaks for the rest
  spinning,  // it is still retrying after many rounds with no other thread at work
  stuck,     // the prover cannot follow it any further
};

// Why a path is being followed.
enum class Pursuit : std::uint8_t { check, hypothesis, progress };

struct Path {
  ir::Label next = 0;
  std::vector<Term> registers;
  Bytes local;
  std::vector<Term> facts;
  std::vector<Access> accesses;
  std::optional<Term> result;

  Stage stage = Stage::running;
  std::string reason;  // for a path that is trapped or stuck
  Pursuit pursuit = Pursuit::check;
  bool generalised = false;          // it starts from a state that no call may be able to reach
  std::optional<Bytes> undisturbed;  // the target's memory, while no other thread changes it

  std::map<Term, Bits> pinned;  // addresses that the facts give one value
  std::map<ir::Label, std::size_t>
      accesses_at;           // how many there were on last passing a loop's head
  unsigned steps = 0;        // since the last access
  unsigned clock_reads = 0;  // the same
  unsigned rounds_after_change = 0;
};

using Paths = std::vector<Path>;

void append(Paths& paths, Paths more);

Term condition_of(const Path& path);
void assume(Path& path, Term fact);
// A copy that assumes `fact`, unless the path plainly rules it out.
std::optional<Path> assuming(const Path& path, Term fact);
Path stuck(Path path, std::string reason);

Term has_changed_memory(const Path& path);

// Joins paths that stand at `label` having made the same accesses. No two may overlap.
Paths merged(Paths paths, ir::Label label);

}  // namespace atomcheck::symbolic
