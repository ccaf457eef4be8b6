// Forms that share a target and their operands run in one kernel without a loop. Each thread has a
// row of the arena: its operands, a cell, and a word for each result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agreement/forms.h"
#include "agreement/operands.h"
#include "gpu/device.h"

namespace atomcheck::agreement {

using Arena = std::vector<std::uint8_t>;

struct Batch {
  unsigned target = 0;
  std::array<ptx::Format, 4> operands;
  std::vector<Form> forms;

  std::size_t row_bytes() const;
};

std::vector<Batch> batches_of(std::vector<Form> forms);

gpu::Kernel kernel_of(const Batch& batch);

// `rows` is a multiple of rows_per_block.
launch::Image image_of(const Batch& batch, std::uint32_t rows);

// The arena after the kernel. Throws std::runtime_error if it does not complete.
Arena simulate(const Batch& batch, const launch::Image& image);

// In a row of an arena. Results count through all the batch's forms.
Operands operands_in(const std::uint8_t* row);
std::uint64_t result_in(const std::uint8_t* row, std::size_t result);

}  // namespace atomcheck::agreement
