#include "probe/reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/flow.h"
#include "ir/function.h"
#include "model/fields.h"
#include "oracle/cell.h"
#include "ptx/module.h"
#include "support/error.h"

namespace atomcheck::probe {
namespace {

ir::Halves halves_of(CellBits value) {
  return {static_cast<Bits>(value), static_cast<Bits>(value >> 64)};
}

}  // namespace

std::shared_ptr<const Reference> load_reference(const Probe& probe, const Subject& subject) {
  const auto program = std::make_shared<const ir::Program>(
      ptx::Module(probe.reference.ptx).lower(probe.reference.entry));
  const auto refusal = [program, name = subject.reference,
                        sources = Probe{.toolchain_directories = probe.toolchain_directories}](
                           const ir::Impurity& impurity, const std::string& when) {
    const ir::Origin& origin = program->origins[program->code[impurity.at].origin];
    return UserError(fmt::format(
        "the reference {} {}{} (at {}); it must be a pure function of its two arguments that "
        "always ends",
        name, impurity.problem, when, source_of(sources, origin)));
  };
  if (const auto impurity = ir::find_impurity(*program)) throw refusal(*impurity, "");

  const auto step = [program, refusal, types = subject.semantics](CellBits old, CellBits operand) {
    const auto result = ir::call_function(*program, halves_of(old), halves_of(operand));
    if (const auto* halves = std::get_if<ir::Halves>(&result)) {
      return CellBits{(*halves)[1]} << 64 | (*halves)[0];
    }
    throw refusal(
        std::get<ir::Impurity>(result),
        fmt::format(" on {} and {}", describe_cell(types, old), describe_operand(types, operand)));
  };
  const auto reference = std::make_shared<Reference>(
      Reference{.step = step,
                .is_exact = std::ranges::count(ir::open_results(*program), true) == 0,
                .program = program});
  Semantics semantics = subject.semantics;
  semantics.reference = reference;
  reference->algebra = oracle::learn_algebra(semantics);
  return reference;
}

}  // namespace atomcheck::probe
