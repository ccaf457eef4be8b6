// Where a call asks several times which lanes are active, each group would be followed beside every
// state of the lanes that are not in it. Instead, a lane that asks is taken off its path, and any
// lanes that have been seen to ask at one instruction are followed as a group, with no others.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "symbolic/state.h"

namespace atomcheck::symbolic {

class LanePool {
 public:
  LanePool(Code& code, const Claim& claim) : code_(code), claim_(claim) {}

  // Takes those that ask outside any loop, and whose writes have all been explained.
  void take_lanes_from(Path& path);

  // One that has not been given out before. Its lanes still stand at the instruction.
  std::optional<Path> next_group();

 private:
  void add(Path alone);
  void add_groups(const Path& group, const std::vector<std::vector<Path>>& others, unsigned from);

  Code& code_;
  const Claim& claim_;
  std::set<StateKey> known_;
  std::map<ir::Label, std::vector<std::vector<Path>>> lanes_;  // by instruction, then by caller
  Paths groups_;
};

}  // namespace atomcheck::symbolic
