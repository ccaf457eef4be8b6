// Runs a call symbolically, as far as the next turn of a retry loop.
#pragma once

#include <map>
#include <vector>

#include "symbolic/memory.h"

namespace atomcheck::symbolic {

class Executor {
 public:
  Executor(const ir::Program& program, const Claim& claim, Solver& solver);

  Path start() const;

  // Every continuation of `path`, each up to where it stops running.
  Paths advance(Path path);

 private:
  // Where the paths of the branch that is being followed meet again, and how deep it is nested.
  struct Join {
    ir::Label label = ir::no_label;
    unsigned depth = 0;
  };

  Paths run(Path path, Join join);
  Paths step(Path path, Join join);
  Paths branch(Path path, const ir::Branch& branch, Join join);
  void execute(Path& path, const ir::Action& action);
  void compute(Path& path, const ir::Compute& compute) const;
  Term special(ir::Special which);

  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  Memory memory_;
  std::vector<bool> is_head_;  // by label: whether a branch leads back to it
  bool may_fuse_;
  std::map<ir::Special, Term> specials_;
  unsigned forks_ = 0;
};

}  // namespace atomcheck::symbolic
