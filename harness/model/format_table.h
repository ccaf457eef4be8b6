// The formats that a cell can hold, one row each. To add one, add an enumerator and a row: the
// oracle, the generators, the judge and the reports work from the row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace atomcheck {

enum class Format : std::uint8_t {
  f16,
  bf16,
  f32,
  f64,
  f16x2,
  bf16x2,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  boolean,
  e4m3,
  e5m2,
  f16x4,
  bf16x4,
  f32x2,
  f32x4,
  f64x2,
  i128,
  u128
};

struct FormatFacts {
  std::string_view name;
  unsigned bytes;
  Format lane;             // the format itself, unless it is a vector or wider than 64 bits
  unsigned fraction_bits;  // of a lane; 0 for integers
  bool is_signed;
  std::string_view types;  // the C++ names that stand for it, less their namespaces
  // Without an infinity, the last exponent holds numbers too, and only all ones is a NaN.
  bool has_infinity = true;
  // Whether a result beyond the finite range may be the largest number instead. CUDA's conversions
  // to FP8 saturate and PyTorch's do not.
  bool may_saturate = false;
};

// clang-format off
inline constexpr auto format_table = std::to_array<FormatFacts>({
    {"f16",    2,  Format::f16,     10, true,  "half __half nv_half __nv_half Half"},
    {"bf16",   2,  Format::bf16,    7,  true,  "nv_bfloat16 __nv_bfloat16 BFloat16"},
    {"f32",    4,  Format::f32,     23, true,  "float"},
    {"f64",    8,  Format::f64,     52, true,  "double"},
    {"f16x2",  4,  Format::f16,     10, true,  "half2 __half2 nv_half2 __nv_half2"},
    {"bf16x2", 4,  Format::bf16,    7,  true,  "nv_bfloat162 __nv_bfloat162"},
    {"i8",     1,  Format::i8,      0,  true,  "int8_t"},
    {"u8",     1,  Format::u8,      0,  false, "uint8_t"},
    {"i16",    2,  Format::i16,     0,  true,  "int16_t"},
    {"u16",    2,  Format::u16,     0,  false, "uint16_t ushort char16_t"},
    {"i32",    4,  Format::i32,     0,  true,  "int32_t"},
    {"u32",    4,  Format::u32,     0,  false, "uint32_t uint char32_t"},
    {"i64",    8,  Format::i64,     0,  true,  "int64_t intptr_t intmax_t ptrdiff_t ssize_t"},
    {"u64",    8,  Format::u64,     0,  false, "uint64_t uintptr_t uintmax_t size_t ulong"},
    {"bool",   1,  Format::boolean, 0,  false, "bool"},
    {"e4m3",   1,  Format::e4m3,    3,  true,  "__nv_fp8_e4m3 Float8_e4m3fn", false, true},
    {"e5m2",   1,  Format::e5m2,    2,  true,  "__nv_fp8_e5m2 Float8_e5m2", true, true},
    {"f16x4",  8,  Format::f16,     10, true,  ""},
    {"bf16x4", 8,  Format::bf16,    7,  true,  ""},
    {"f32x2",  8,  Format::f32,     23, true,  "float2"},
    {"f32x4",  16, Format::f32,     23, true,  "float4"},
    {"f64x2",  16, Format::f64,     52, true,  "double2"},
    {"i128",   16, Format::u64,     0,  true,  "__int128_t"},
    {"u128",   16, Format::u64,     0,  false, "__uint128_t"},
});
// clang-format on

static_assert(format_table.size() == static_cast<std::size_t>(Format::u128) + 1);

}  // namespace atomcheck
