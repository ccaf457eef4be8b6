// Histories that users record in their own kernels: the calls on one cell, one JSON object a line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "model/format.h"
#include "model/semantics.h"

namespace atomcheck::codec {

// A file is also held to max_file_bytes.
inline constexpr std::uint32_t max_history_lines = 10'000'000;
inline constexpr std::size_t max_history_line_bytes = 4096;

struct RecordedCall {
  std::uint32_t line = 0;
  std::uint64_t thread = 0;
  Op op = Op::add;
  Bits operand = 0;
  Bits expected = 0;
  std::optional<Bits> returned;
  std::optional<std::uint64_t> start;  // both times, or neither
  std::optional<std::uint64_t> end;
};

// Takes "0x3c00" in any format, and a decimal number in an integer format. `what` names the value
// in the UserError.
Bits parse_bits(std::string_view text, Format format, std::string_view what);

// Streams the file, which may be a pipe. A UserError, one from `use` too, comes out with the file
// and the line in front.
void read_history(const std::filesystem::path& file, Format format,
                  const std::function<void(const RecordedCall&)>& use);

}  // namespace atomcheck::codec
