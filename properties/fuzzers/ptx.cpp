// Any text is either refused as a SyntaxError, or can be lowered and rewritten.

#include "input.h"
#include "ptx/module.h"

namespace atomcheck::fuzzers {
namespace {

// The simulator and the prover index with these unchecked.
void require_sound(const ir::Program& program) {
  for (const ir::Instruction& instruction : program.code) {
    const auto* branch = std::get_if<ir::Branch>(&instruction.action);
    if (instruction.origin >= program.origins.size() ||
        (branch != nullptr && branch->target >= program.code.size())) {
      throw std::logic_error("the program points outside itself");
    }
  }
}

}  // namespace

void read(std::string_view text) {
  try {
    const ptx::Module module{std::string(text)};
    for (const std::string& entry : module.entries()) {
      require_sound(module.lower(entry));
      module.extract({entry});
    }
    module.with_older_versions();
    module.with_deadline();
  } catch (const ptx::SyntaxError&) {
    return;
  }
}

}  // namespace atomcheck::fuzzers
