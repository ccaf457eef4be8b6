#include "agreement/compare.h"

#include <fmt/format.h>

#include "agreement/tolerance.h"
#include "support/hash.h"

namespace atomcheck::agreement {
namespace {

constexpr std::uint64_t most_examples = 24;

struct Tally {
  std::uint64_t count = 0;
  std::string examples;
};

std::string operands_text(const Form& form, const Operands& operands) {
  std::string text;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (!form.operands[index]) continue;
    text += fmt::format("{} {:#x}, ", operand_letters[index],
                        operands[index] & ir::mask_of(form.operands[index]->container()));
  }
  return text;
}

void compare_row(const Batch& batch, const std::uint8_t* hardware, const std::uint8_t* simulated,
                 std::vector<Tally>& tallies, Comparison& comparison) {
  const Operands operands = operands_in(hardware);
  std::size_t next_result = 0;
  for (std::size_t index = 0; index < batch.forms.size(); ++index) {
    const Form& form = batch.forms[index];
    for (const Form::Result& result : form.results) {
      const std::uint64_t real = result_in(hardware, next_result);
      const std::uint64_t ours = result_in(simulated, next_result++);
      if (real == ours) continue;
      const Tolerance* const tolerance = tolerance_for(form, operands);
      if (tolerance != nullptr && tolerance->allows(form, result.format, real, ours)) {
        ++comparison.excused[tolerance->name];
      } else if (++tallies[index].count <= most_examples) {
        tallies[index].examples +=
            fmt::format("  {}{}: hardware {:#x}, simulator {:#x}\n", operands_text(form, operands),
                        result.holder, real, ours);
      }
    }
  }
}

}  // namespace

Comparison compare(const Batch& batch, const Arena& hardware, const Arena& simulated) {
  Comparison comparison;
  std::vector<Tally> tallies(batch.forms.size());
  const std::size_t row_bytes = batch.row_bytes();
  for (std::size_t at = 0; at < hardware.size(); at += row_bytes) {
    compare_row(batch, &hardware[at], &simulated.at(at), tallies, comparison);
  }
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    if (tallies[index].count == 0) continue;
    comparison.differences.push_back(fmt::format("{}: {} differences\n{}", batch.forms[index].name,
                                                 tallies[index].count, tallies[index].examples));
  }
  return comparison;
}

std::vector<std::string> sample_of(const Batch& batch, const Arena& arena) {
  const std::size_t row_bytes = batch.row_bytes();
  std::vector<std::string> lines;
  std::size_t first_result = 0;
  for (const Form& form : batch.forms) {
    std::uint64_t hash = 0;
    for (std::uint32_t index = 0; index < sampled_rows; ++index) {
      const std::uint8_t* const row = &arena.at(index * row_bytes);
      if (tolerance_for(form, operands_in(row)) != nullptr) continue;
      for (std::size_t result = 0; result < form.results.size(); ++result) {
        hash = mix(hash, result_in(row, first_result + result));
      }
    }
    first_result += form.results.size();
    lines.push_back(fmt::format("{:016x} {}", hash, form.name));
  }
  return lines;
}

}  // namespace atomcheck::agreement
