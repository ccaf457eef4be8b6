// What can be told about a program's control and data flow without running it.
#pragma once

#include <vector>

#include "ir/program.h"

namespace atomcheck::ir {

struct Dataflow {
  Register writes = no_register;
  std::vector<Operand> reads;
};

Dataflow dataflow_of(const Action& action);

template <typename... Actions>
bool is_one_of(const Program& program, Label label) {
  return (std::holds_alternative<Actions>(program.code[label].action) || ...);
}

std::vector<Label> successors_of(const Program& program, Label label);

// For each instruction, whether a path from `start` gets to it without passing `end`.
std::vector<bool> reachable_from(const Program& program, Label start, Label end = no_label);

// The instructions of the loop that branches back to `head` make.
std::vector<bool> loop_at(const Program& program, Label head);

// The smallest loop with one entry that holds the instruction; empty if there is none.
std::vector<bool> innermost_loop(const Program& program, Label label);

// For each instruction, the registers that some path from it reads before it writes them.
std::vector<std::vector<Register>> live_registers(const Program& program);

// For each instruction, whether PTX leaves its result open: it is approximate, or it is a sum that
// ptxas may fuse with a product.
std::vector<bool> open_results(const Program& program);

}  // namespace atomcheck::ir
