#include "symbolic/encoder.h"

#include <stdexcept>

#include "ir/soft_float.h"
#include "symbolic/lemmas.h"

namespace atomcheck::symbolic {
namespace {

using z3::expr;

unsigned size_of(const expr& bits) {
  return bits.get_sort().bv_size();
}

expr resized(const expr& bits, unsigned width) {
  const unsigned size = size_of(bits);
  if (size == width) return bits;
  return size < width ? z3::zext(bits, width - size) : bits.extract(width - 1, 0);
}

expr extended(Type type, const expr& bits, unsigned extra) {
  return ir::is_signed(type) ? z3::sext(bits, extra) : z3::zext(bits, extra);
}

// A constant as wide as `model`.
expr like(const expr& model, Bits value) {
  return model.ctx().bv_val(value, size_of(model));
}

expr as_bit(const expr& condition) {
  return z3::ite(condition, condition.ctx().bv_val(1, 1), condition.ctx().bv_val(0, 1));
}

expr is_set(const expr& bits, unsigned position) {
  return bits.extract(position, position) == bits.ctx().bv_val(1, 1);
}

// An operation with its operands, each at the width that its primitive works at.
struct Application {
  ir::Compute compute;
  expr a, b, c;
};

expr shift_count(const expr& value, const expr& count) {
  const unsigned width = size_of(value);
  return z3::ite(z3::uge(count, like(count, width)), like(value, width), resized(count, width));
}

expr permuted(const expr& low, const expr& high, const expr& selector) {
  const expr bytes = z3::concat(high, resized(low, 32));
  z3::expr_vector picked(low.ctx());
  for (const unsigned nibble : {12U, 8U, 4U, 0U}) {
    const expr position = z3::shl(resized(selector.extract(nibble + 2, nibble), 64), 3);
    const expr byte = z3::lshr(bytes, position).extract(7, 0);
    picked.push_back(z3::ite(is_set(selector, nibble + 3), z3::ashr(byte, 7), byte));
  }
  return z3::concat(picked);
}

expr ones_in(const expr& bits) {
  expr count = like(bits, 0);
  for (unsigned bit = 0; bit < size_of(bits); ++bit) {
    count = count + resized(bits.extract(bit, bit), size_of(bits));
  }
  return count;
}

expr leading_zeros_in(const expr& bits) {
  expr count = like(bits, size_of(bits));
  for (unsigned bit = 0; bit < size_of(bits); ++bit) {
    count = z3::ite(is_set(bits, bit), like(bits, size_of(bits) - 1 - bit), count);
  }
  return count;
}

expr reversed(const expr& bits) {
  z3::expr_vector each(bits.ctx());
  for (unsigned bit = 0; bit < size_of(bits); ++bit) each.push_back(bits.extract(bit, bit));
  return z3::concat(each);
}

expr integer_result(const Application& application) {
  const auto& [compute, a, b, c] = application;
  const bool is_signed = ir::is_signed(compute.type);
  const unsigned width = size_of(a);
  const auto less = [&](const expr& x, const expr& y) { return is_signed ? x < y : z3::ult(x, y); };
  const auto wide = [&](const expr& x) { return extended(application.compute.type, x, width); };
  switch (compute.primitive) {
    case Primitive::add: return a + b;
    case Primitive::sub: return a - b;
    case Primitive::mul: return a * b;
    case Primitive::mul_high: return (wide(a) * wide(b)).extract(2 * width - 1, width);
    case Primitive::div: return z3::ite(b == 0, ~like(a, 0), is_signed ? a / b : z3::udiv(a, b));
    case Primitive::rem: return is_signed ? z3::srem(a, b) : z3::urem(a, b);
    case Primitive::min: return z3::ite(less(a, b), a, b);
    case Primitive::max: return z3::ite(less(a, b), b, a);
    case Primitive::equal: return as_bit(a == b);
    case Primitive::less: return as_bit(less(a, b));
    case Primitive::less_equal: return as_bit(!less(b, a));
    case Primitive::convert: return extended(compute.type, a, 64);
    default: return like(a, 0);
  }
}

expr magnitude_bits(Type type, const expr& bits) {
  return bits & like(bits, ir::sign_bit_of(type) - 1);
}

expr is_nan_bits(Type type, const expr& bits) {
  return z3::ugt(magnitude_bits(type, bits), like(bits, ir::soft::infinity(type)));
}

// Orders numbers as signed integers, with -0 below +0.
expr order_key(Type type, const expr& bits) {
  return z3::ite(bits < 0, bits ^ like(bits, ir::sign_bit_of(type) - 1), bits);
}

expr carried_nan(Type from, Type to, const expr& nan) {
  const unsigned width = ir::width_of(to);
  const expr sign = nan.extract(ir::width_of(from) - 1, ir::width_of(from) - 1);
  const expr at_top = z3::shl(resized(nan, 64), 64 - ir::soft::fraction_bits(from));
  const expr payload = resized(z3::lshr(at_top, 64 - ir::soft::fraction_bits(to)), width - 1);
  const Bits quiet = ir::soft::infinity(to) | ir::soft::smallest_normal(to) >> 1;
  return z3::concat(sign, payload | like(payload, quiet));
}

expr nan_bits(const Application& application) {
  const auto& [compute, a, b, c] = application;
  const Type to = compute.primitive == Primitive::convert ? compute.result_type : compute.type;
  expr nan = a.ctx().bv_val(ir::soft::default_nan(to), ir::width_of(to));
  if (!ir::is_float(compute.type) || (to != Type::f64 && compute.type != Type::f64)) return nan;
  if (compute.primitive == Primitive::convert) return carried_nan(compute.type, to, a);
  const bool divides = compute.primitive == Primitive::div;
  for (const expr& operand : {divides ? b : a, c, divides ? a : b}) {
    const expr quieted = operand | like(operand, ir::soft::smallest_normal(to) >> 1);
    nan = z3::ite(is_nan_bits(to, operand), quieted, nan);
  }
  return nan;
}

// The float operations that do not round.
expr exact_float_result(const Application& application) {
  const auto& [compute, a, b, c] = application;
  const Type type = compute.type;
  const expr ordered = !is_nan_bits(type, a) && !is_nan_bits(type, b);
  const expr zeros = magnitude_bits(type, a | b) == 0;
  const expr below = order_key(type, a) < order_key(type, b);
  switch (compute.primitive) {
    case Primitive::equal: return as_bit(ordered && (a == b || zeros));
    case Primitive::less: return as_bit(ordered && below && !zeros);
    case Primitive::less_equal: return as_bit(ordered && (below || a == b || zeros));
    case Primitive::unordered: return as_bit(!ordered);
    case Primitive::flush_subnormal: {
      const expr tiny = (a & like(a, ir::soft::infinity(type))) == 0;
      return z3::ite(tiny, a & like(a, ir::sign_bit_of(type)), a);
    }
    case Primitive::min:
    case Primitive::max: {
      const expr first_wins = compute.primitive == Primitive::min ? below : !below;
      const expr second = z3::ite(is_nan_bits(type, b), nan_bits(application), b);
      return z3::ite(is_nan_bits(type, a), second,
                     z3::ite(is_nan_bits(type, b) || first_wins, a, b));
    }
    default: throw std::logic_error("the prover met an integer primitive on floats");
  }
}

expr result_bits(const Application& application) {
  const auto& [compute, a, b, c] = application;
  switch (compute.primitive) {
    case Primitive::move: return a;
    case Primitive::select: return z3::ite(is_set(c, 0), a, b);
    case Primitive::bit_and: return a & b;
    case Primitive::bit_or: return a | b;
    case Primitive::bit_xor: return a ^ b;
    case Primitive::shift_left: return z3::shl(a, shift_count(a, b));
    case Primitive::shift_right:
      return ir::is_signed(compute.type) ? z3::ashr(a, shift_count(a, b))
                                         : z3::lshr(a, shift_count(a, b));
    case Primitive::permute: return permuted(a, b, c);
    case Primitive::count_ones: return ones_in(a);
    case Primitive::count_leading_zeros: return leading_zeros_in(a);
    case Primitive::reverse_bits: return reversed(a);
    default: break;
  }
  return ir::is_float(compute.type) ? exact_float_result(application) : integer_result(application);
}

// Calls a function of Z3's C interface; the C++ one cannot name a rounding mode.
template <typename Function, typename... Arguments>
expr make(z3::context& context, Function function, const Arguments&... arguments) {
  Z3_ast made = function(context, arguments...);
  context.check_error();
  return {context, made};
}

z3::sort float_sort(z3::context& context, Type type) {
  const auto fraction = static_cast<unsigned>(ir::soft::fraction_bits(type));
  return context.fpa_sort(ir::width_of(type) - 1 - fraction, fraction + 1);
}

expr as_float(Type type, const expr& bits) {
  return make(bits.ctx(), Z3_mk_fpa_to_fp_bv, bits, float_sort(bits.ctx(), type));
}

expr rounding_mode(z3::context& context, ir::Rounding rounding) {
  constexpr std::array modes{Z3_mk_fpa_rne, Z3_mk_fpa_rtz, Z3_mk_fpa_rtn, Z3_mk_fpa_rtp};
  return make(context, modes[static_cast<std::size_t>(rounding)]);
}

expr converted(Type from, const expr& bits, const expr& mode, const z3::sort& to) {
  if (ir::is_float(from)) {
    return make(bits.ctx(), Z3_mk_fpa_to_fp_float, mode, as_float(from, bits), to);
  }
  return make(bits.ctx(), Z3_mk_fpa_to_fp_signed, mode, extended(from, bits, 2), to);
}

expr rounded_result(const Application& application) {
  const auto& [compute, a, b, c] = application;
  z3::context& context = a.ctx();
  const expr mode = rounding_mode(context, compute.rounding);
  if (compute.primitive == Primitive::convert) {
    return converted(compute.type, a, mode, float_sort(context, compute.result_type));
  }
  const expr x = as_float(compute.type, a);
  const expr y = as_float(compute.type, b);
  switch (compute.primitive) {
    case Primitive::add: return make(context, Z3_mk_fpa_add, mode, x, y);
    case Primitive::sub: return make(context, Z3_mk_fpa_sub, mode, x, y);
    case Primitive::mul: return make(context, Z3_mk_fpa_mul, mode, x, y);
    case Primitive::div: return make(context, Z3_mk_fpa_div, mode, x, y);
    case Primitive::fma: return make(context, Z3_mk_fpa_fma, mode, x, y, as_float(compute.type, c));
    case Primitive::sqrt: return make(context, Z3_mk_fpa_sqrt, mode, x);
    case Primitive::round_to_integer: return make(context, Z3_mk_fpa_round_to_integral, mode, x);
    default: throw std::logic_error("the prover met an integer primitive on floats");
  }
}

// SMT leaves its own conversion to integers open outside their range, so this one compares in a
// float type that holds every 64-bit integer.
expr is_clamped_integer(const Application& application, const expr& result) {
  const auto& [compute, a, b, c] = application;
  const Type to = compute.result_type;
  z3::context& context = a.ctx();
  const expr mode = rounding_mode(context, compute.rounding);
  const z3::sort wide = context.fpa_sort(12, 68);
  const expr whole =
      make(context, Z3_mk_fpa_round_to_integral, mode, converted(compute.type, a, mode, wide));
  const expr least = like(result, ir::is_signed(to) ? ir::sign_bit_of(to) : 0);
  const expr most = ~least;
  const expr in_range = make(context, Z3_mk_fpa_eq, whole, converted(to, result, mode, wide));
  const expr clamped =
      z3::ite(whole <= converted(to, least, mode, wide), result == least,
              z3::ite(whole >= converted(to, most, mode, wide), result == most, in_range));
  const Bits of_nan = ir::evaluate(compute, ir::soft::default_nan(compute.type), 0, 0);
  return z3::ite(is_nan_bits(compute.type, a), result == like(result, of_nan), clamped);
}

// Bit logic and equality work at the width of their operands, which keeps the circuits small.
unsigned working_width(Term term) {
  const auto& [a, b, c] = term->operands;
  switch (term->operation.primitive) {
    case Primitive::move:
    case Primitive::select:
    case Primitive::bit_and:
    case Primitive::bit_or:
    case Primitive::bit_xor: return term->width;
    case Primitive::equal:
    case Primitive::less_equal:
      if (term->operation.type == Type::u64) return std::max(a->width, b->width);
      [[fallthrough]];
    default: return ir::width_of(term->operation.type);
  }
}

Application application_of(Term term, const std::map<Term, expr>& encoded) {
  const unsigned width = working_width(term);
  const bool permutes = term->is(Primitive::permute);
  const bool counts = term->is(Primitive::shift_left) || term->is(Primitive::shift_right);
  const auto& [a, b, c] = term->operands;
  return {term->operation, resized(encoded.at(a), width),
          resized(encoded.at(b), permutes || counts ? 32 : width),
          resized(encoded.at(c), permutes ? 16 : width)};
}

}  // namespace

expr Encoder::bits(Term term) {
  if (!encoded_.contains(term)) {
    for (const Term part : subterms(term)) {
      if (!encoded_.contains(part)) encoded_.emplace(part, encode(part));
    }
  }
  return encoded_.at(term);
}

expr Encoder::encode(Term term) const {
  if (term->is_constant()) return context_.bv_val(term->value, term->width);
  if (term->form == Form::variable || detail_needed(term) != Detail::bits) {
    const z3::symbol name = context_.int_symbol(static_cast<int>(term->id));
    return context_.constant(name, context_.bv_sort(term->width));
  }
  return resized(result_bits(application_of(term, encoded_)), term->width);
}

expr Encoder::definition(Term term) {
  const expr result = bits(term);
  const Application application = application_of(term, encoded_);
  const Type from = term->operation.type;
  const Type to = term->is(Primitive::convert) ? term->operation.result_type : from;
  if (!ir::is_float(to)) {
    return ir::is_float(from) ? is_clamped_integer(application, result)
                              : result == integer_result(application);
  }
  const expr rounded = rounded_result(application);
  return z3::ite(make(context_, Z3_mk_fpa_is_nan, rounded), result == nan_bits(application),
                 make(context_, Z3_mk_eq, as_float(to, result), rounded));
}

}  // namespace atomcheck::symbolic
