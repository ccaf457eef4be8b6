#include "agreement/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "ptx/module.h"
#include "sim/simulator.h"

namespace atomcheck::agreement {
namespace {

constexpr std::size_t most_forms_in_batch = 48;
constexpr std::size_t cell_offset = sizeof(Operands);
constexpr std::size_t first_result_offset = cell_offset + 16;

// Version 8.3 is the oldest that has every form. %lanes splits a warp into two interleaved groups.
constexpr std::string_view kernel_start = R"(.version 8.3
.target sm_{target}
.address_size 64
.visible .entry forms(.param .u64 arena) {{
.shared .align 16 .b8 shared_cells[{shared_bytes}];
.local .align 16 .b8 local_cell[16];
.reg .pred %a1, %b1, %c1, %e1, %d1, %f1;
.reg .b16 %a16, %b16, %c16, %e16, %d16, %f16;
.reg .b32 %a32, %b32, %c32, %e32, %d32, %f32, %t, %t2, %t3, %lanes;
{wide_registers}
.reg .b64 %a64, %b64, %c64, %e64, %d64, %f64, %first_row, %row;
.reg .b64 %global, %shared, %local, %in_global, %in_shared, %in_local;
ld.param.u64 %first_row, [arena];
cvta.to.global.u64 %first_row, %first_row;
mov.u32 %t, %ctaid.x;
mad.wide.u32 %first_row, %t, {block_bytes}, %first_row;
mov.u32 %t, %tid.x;
mad.wide.u32 %row, %t, {row_bytes}, %first_row;
add.u64 %in_global, %row, {cell_offset};
mov.u64 %in_shared, shared_cells;
mad.wide.u32 %in_shared, %t, 16, %in_shared;
mov.u64 %in_local, local_cell;
cvta.global.u64 %global, %in_global;
cvta.shared.u64 %shared, %in_shared;
cvta.local.u64 %local, %in_local;
and.b32 %t, %t, 1;
shl.b32 %lanes, 0x55555555, %t;
)";

// Each width is loaded on its own: given the low half of a 64-bit register, ptxas 12.9 and 13.0
// take the upper lane of a packed atomic add in shared memory from the high half.
constexpr std::string_view operand_load = R"(ld.global.b64 %{0}64, [%row+{1}];
ld.volatile.global.b32 %{0}32, [%row+{1}];
ld.volatile.global.b16 %{0}16, [%row+{1}];
and.b32 %t, %{0}32, 1;
setp.ne.u32 %{0}1, %t, 0;
)";

std::string result_store(const Form::Result& result, std::size_t offset) {
  if (result.format.type == ir::Type::pred) {
    return fmt::format("selp.u32 %t, 1, 0, {}; st.global.b32 [%row+{}], %t;\n", result.holder,
                       offset);
  }
  return fmt::format("st.global.b{} [%row+{}], {};\n", register_width(result.format), offset,
                     result.holder);
}

// Signs make no difference to the operands. One that is not used is like the first.
std::array<ptx::Format, 4> drawn_formats(const Form& form) {
  const auto drawn = [&](std::size_t index) -> ptx::Format {
    const ptx::Format format =
        form.operands[index].value_or(form.operands[0].value_or(ir::Type::u64));
    if (ir::is_float(format.type)) return format;
    return {ptx::integer_type(ir::width_of(format.type)), format.lanes};
  };
  return {drawn(0), drawn(1), drawn(2), drawn(3)};
}

bool is_same_format(ptx::Format left, ptx::Format right) {
  return left.type == right.type && left.lanes == right.lanes;
}

}  // namespace

std::size_t Batch::row_bytes() const {
  std::size_t results = 0;
  for (const Form& form : forms) results += form.results.size();
  return first_result_offset + (results + 1) / 2 * 16;
}

std::vector<Batch> batches_of(std::vector<Form> forms) {
  std::vector<Batch> batches;
  for (Form& form : forms) {
    const std::array<ptx::Format, 4> operands = drawn_formats(form);
    auto batch = std::ranges::find_if(batches, [&](const Batch& other) {
      return other.target == form.target && other.forms.size() < most_forms_in_batch &&
             std::ranges::equal(other.operands, operands, is_same_format);
    });
    if (batch == batches.end()) batch = batches.insert(batch, {form.target, operands});
    batch->forms.push_back(std::move(form));
  }
  return batches;
}

gpu::Kernel kernel_of(const Batch& batch) {
  std::string ptx = fmt::format(
      kernel_start, fmt::arg("target", batch.target), fmt::arg("shared_bytes", 16 * rows_per_block),
      fmt::arg("block_bytes", batch.row_bytes() * rows_per_block),
      fmt::arg("row_bytes", batch.row_bytes()), fmt::arg("cell_offset", cell_offset),
      fmt::arg("wide_registers", batch.target >= 90 ? ".reg .b128 %wide, %same;" : ""));
  for (std::size_t index = 0; index < operand_letters.size(); ++index) {
    ptx += fmt::format(operand_load, operand_letters[index], 8 * index);
  }
  std::size_t offset = first_result_offset;
  for (const Form& form : batch.forms) {
    ptx += form.ptx + '\n';
    for (const Form::Result& result : form.results) {
      ptx += result_store(result, offset);
      offset += 8;
    }
  }
  return {"forms", ptx + "ret;\n}\n"};
}

launch::Image image_of(const Batch& batch, std::uint32_t rows) {
  const std::size_t row_bytes = batch.row_bytes();
  launch::Image image{.blocks = rows / rows_per_block,
                      .threads_per_block = rows_per_block,
                      .arena = Arena(rows * row_bytes)};
  for (std::uint32_t row = 0; row < rows; ++row) {
    const Operands operands = operands_of_row(batch.operands, row);
    std::memcpy(&image.arena[row * row_bytes], &operands, sizeof operands);
  }
  return image;
}

// A block at a time, since the simulator keeps the registers of all threads at once.
Arena simulate(const Batch& batch, const launch::Image& image) {
  const gpu::Kernel kernel = kernel_of(batch);
  sim::Simulator simulator(
      std::make_shared<ir::Program>(ptx::Module(kernel.ptx).lower(kernel.entry)));
  const auto block_bytes = static_cast<std::ptrdiff_t>(batch.row_bytes() * rows_per_block);
  launch::Image block{.blocks = 1, .threads_per_block = rows_per_block};
  Arena arena = image.arena;
  for (auto start = arena.begin(); start != arena.end(); start += block_bytes) {
    block.arena.assign(start, start + block_bytes);
    const sim::Run run = simulator.run(block, *sim::replay_scheduler({}), {.stale_loads = false});
    if (run.outcome.ending != Ending::completed) throw std::runtime_error(run.outcome.detail);
    std::ranges::copy(run.outcome.arena, start);
  }
  return arena;
}

Operands operands_in(const std::uint8_t* row) {
  Operands operands{};
  std::memcpy(&operands, row, sizeof operands);
  return operands;
}

std::uint64_t result_in(const std::uint8_t* row, std::size_t result) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, row + first_result_offset + 8 * result, sizeof bits);
  return bits;
}

}  // namespace atomcheck::agreement
