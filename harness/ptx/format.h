// PTX's types in the IR's terms. The untyped ones, such as b32, count as unsigned.
#pragma once

#include <optional>
#include <string_view>

#include "ir/evaluate.h"
#include "ptx/table.h"

namespace atomcheck::ptx {

using ir::Primitive;
using ir::Type;

constexpr Type integer_type(unsigned width, bool is_signed = false) {
  if (width == 1) return Type::pred;
  if (width <= 8) return is_signed ? Type::s8 : Type::u8;
  if (width <= 16) return is_signed ? Type::s16 : Type::u16;
  if (width <= 32) return is_signed ? Type::s32 : Type::u32;
  return is_signed ? Type::s64 : Type::u64;
}

struct Format {
  constexpr Format(Type lane_type, unsigned lane_count = 1) : type(lane_type), lanes(lane_count) {}

  constexpr unsigned width() const { return lanes * ir::width_of(type); }
  // The unsigned type that holds all the lanes.
  constexpr Type container() const { return integer_type(width()); }

  Type type;
  unsigned lanes;
};

inline constexpr Row<Format> formats[] = {
    {"b32", Type::u32},        {"b64", Type::u64},        {"b16", Type::u16},
    {"b8", Type::u8},          {"u32", Type::u32},        {"u64", Type::u64},
    {"u16", Type::u16},        {"u8", Type::u8},          {"s32", Type::s32},
    {"s64", Type::s64},        {"s16", Type::s16},        {"s8", Type::s8},
    {"f32", Type::f32},        {"f64", Type::f64},        {"f16", Type::f16},
    {"bf16", Type::bf16},      {"f16x2", {Type::f16, 2}}, {"bf16x2", {Type::bf16, 2}},
    {"u16x2", {Type::u16, 2}}, {"s16x2", {Type::s16, 2}}, {"pred", Type::pred},
};

}  // namespace atomcheck::ptx
