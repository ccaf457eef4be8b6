#include "agreement/tolerance.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/soft_float.h"
#include "support/text.h"

namespace atomcheck::agreement {
namespace {

using ir::Type;
using Word = std::uint64_t;

// Each side may be two units in the last place from the exact result.
constexpr Word most_approximate_ulps = 4;

bool is_one_of(const Form& form, std::initializer_list<std::string_view> mnemonics) {
  return std::ranges::count(mnemonics, form.mnemonic()) != 0;
}

Word lane_of(ptx::Format format, Word bits, unsigned lane) {
  return bits >> (16 * lane) & ir::mask_of(format.type);
}

// Without the random bits above it.
Word value_of(const Form& form, const Operands& operands, std::size_t index) {
  return operands[index] & ir::mask_of(form.operands[index]->container());
}

unsigned nan_operands(const Form& form, const Operands& operands) {
  unsigned count = 0;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const std::optional<ptx::Format>& format = form.operands[index];
    for (unsigned lane = 0; format && ir::is_float(format->type) && lane < format->lanes; ++lane) {
      count += ir::soft::is_nan(format->type, lane_of(*format, operands[index], lane)) ? 1 : 0;
    }
  }
  return count;
}

bool is_approximate(const Form& form, const Operands& /*operands*/) {
  return is_one_of(form, {"div", "rcp", "sqrt", "rsqrt"}) &&
         (contains(form.name, ".approx") || contains(form.name, ".full"));
}

bool is_transcendental(const Form& form, const Operands& /*operands*/) {
  return is_one_of(form, {"ex2", "lg2", "sin", "cos", "tanh"});
}

// PTX bounds the error of a sine or a cosine only up to 100 pi.
bool has_large_angle(const Form& form, const Operands& operands) {
  const auto angle = std::bit_cast<float>(static_cast<std::uint32_t>(operands[0]));
  return is_one_of(form, {"sin", "cos"}) && std::abs(angle) > 314;
}

bool is_remainder_by_zero(const Form& form, const Operands& operands) {
  return form.mnemonic() == "rem" && value_of(form, operands, 1) == 0;
}

bool has_wild_bit_field(const Form& form, const Operands& operands) {
  if (!is_one_of(form, {"bfe", "bfi"}) || form.operands[0]->width() != 64) return false;
  const std::size_t start = form.mnemonic() == "bfe" ? 1 : 2;
  return std::max(value_of(form, operands, start), value_of(form, operands, start + 1)) > 255;
}

bool has_offset_without_magnitude(const Form& form, const Operands& operands) {
  return form.mnemonic() == "fns" && value_of(form, operands, 2) == ir::sign_bit_of(Type::s32);
}

bool changes_sign_of_nan(const Form& form, const Operands& operands) {
  return is_one_of(form, {"neg", "abs"}) && nan_operands(form, operands) != 0;
}

bool converts_narrow_nan(const Form& form, const Operands& operands) {
  const auto is_open = [&](std::string_view modifiers) { return contains(form.name, modifiers); };
  constexpr std::string_view open[] = {"cvt.f16.f16", "cvt.bf16.bf16", "cvt.ftz.f32.f32",
                                       "cvt.f32.bf16", "cvt.ftz.f64.f32"};
  return nan_operands(form, operands) != 0 && std::ranges::any_of(open, is_open);
}

bool has_rival_nans(const Form& form, const Operands& operands) {
  return is_one_of(form, {"add", "sub", "mul", "fma", "mad", "min", "max"}) &&
         form.operands[0]->type == Type::f64 && nan_operands(form, operands) > 1;
}

bool adds_nan_in_memory(const Form& form, const Operands& operands) {
  return is_one_of(form, {"atom", "red"}) && form.operands[0]->type == Type::f64 &&
         nan_operands(form, operands) != 0;
}

bool anything(const Form& /*form*/, ptx::Format /*format*/, Word /*real*/, Word /*ours*/) {
  return true;
}

bool any_nan(const Form& /*form*/, ptx::Format format, Word real, Word ours) {
  for (unsigned lane = 0; lane < format.lanes; ++lane) {
    const Word left = lane_of(format, real, lane);
    const Word right = lane_of(format, ours, lane);
    const bool nans = ir::soft::is_nan(format.type, left) && ir::soft::is_nan(format.type, right);
    if (left != right && !nans) return false;
  }
  return true;
}

// The flushing f64 forms compute only the upper word.
bool nearby(const Form& form, ptx::Format format, Word real, Word ours) {
  const unsigned shift = contains(form.name, ".ftz.f64") ? 32 : 0;
  const Word distance = (std::max(real, ours) - std::min(real, ours)) >> shift;
  return distance <= most_approximate_ulps || any_nan(form, format, real, ours);
}

// The widest of their bounds is that of tanh.
bool within_a_thousandth(const Form& form, ptx::Format format, Word real, Word ours) {
  const auto left = std::bit_cast<float>(static_cast<std::uint32_t>(real));
  const auto right = std::bit_cast<float>(static_cast<std::uint32_t>(ours));
  return std::abs(left - right) <= std::max(std::abs(right), 1.F) / 1024 ||
         any_nan(form, format, real, ours);
}

constexpr Tolerance tolerances[] = {
    {"large angle", has_large_angle, anything},
    {"transcendental", is_transcendental, within_a_thousandth},
    {"approximate", is_approximate, nearby},
    {"remainder by zero", is_remainder_by_zero, anything},
    {"bit field past 255", has_wild_bit_field, anything},
    {"fns by -2^31", has_offset_without_magnitude, anything},
    {"sign of a NaN", changes_sign_of_nan, any_nan},
    {"converted NaN", converts_narrow_nan, any_nan},
    {"rival NaNs", has_rival_nans, any_nan},
    {"atomic NaN", adds_nan_in_memory, any_nan},
};

}  // namespace

const Tolerance* tolerance_for(const Form& form, const Operands& operands) {
  for (const Tolerance& tolerance : tolerances) {
    if (tolerance.applies(form, operands)) return &tolerance;
  }
  return nullptr;
}

}  // namespace atomcheck::agreement
