#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

// Every comparison is one primitive, perhaps with its operands swapped or its result inverted.
struct Relation {
  Primitive primitive;
  bool swapped = false;
  bool inverted = false;
  bool or_unordered = false;  // before the inversion
};

constexpr Row<Relation> common_relations[] = {
    {"eq", {Primitive::equal}},      {"ne", {Primitive::equal, false, true, true}},
    {"lt", {Primitive::less}},       {"le", {Primitive::less_equal}},
    {"gt", {Primitive::less, true}}, {"ge", {Primitive::less_equal, true}},
};

constexpr Row<Relation> unsigned_relations[] = {
    {"lo", {Primitive::less}},
    {"ls", {Primitive::less_equal}},
    {"hi", {Primitive::less, true}},
    {"hs", {Primitive::less_equal, true}},
};

constexpr Row<Relation> float_relations[] = {
    {"equ", {Primitive::equal, false, false, true}},
    {"neu", {Primitive::equal, false, true}},
    {"ltu", {Primitive::less_equal, true, true}},
    {"leu", {Primitive::less, true, true}},
    {"gtu", {Primitive::less_equal, false, true}},
    {"geu", {Primitive::less, false, true}},
    {"nan", {Primitive::unordered}},
    {"num", {Primitive::unordered, false, true}},
};

constexpr Row<Primitive> predicate_combiners[] = {
    {"and", Primitive::bit_and}, {"or", Primitive::bit_or}, {"xor", Primitive::bit_xor}};

// The part that set and setp share: operands 1 and 2 compared, then combined with operand 3.
class Comparison {
 public:
  Comparison(Step& step, Format format)
      : step_(step),
        format_(format),
        relation_(take_relation()),
        combiner_(step.take_from(predicate_combiners)),
        flushes_(ir::is_float(format.type) && step.take("ftz")) {}

  Value holds(unsigned lane) const {
    const Math math = step_.on(format_.type);
    const Math logic = step_.on(Type::pred);
    Value a = math.flush_if(flushes_, lane_of(step_, step_.read(1, format_), lane));
    Value b = math.flush_if(flushes_, lane_of(step_, step_.read(2, format_), lane));
    if (relation_.swapped) std::swap(a, b);
    Value result = math.apply(relation_.primitive, a, b);
    if (relation_.or_unordered && ir::is_float(format_.type)) {
      result = logic.bit_or(result, math.unordered(a, b));
    }
    return relation_.inverted ? logic.bit_not(result) : result;
  }

  Value combine(Value outcome) const {
    if (!combiner_) return outcome;
    return step_.on(Type::pred).apply(*combiner_, outcome, step_.read(3, Type::pred));
  }

 private:
  Relation take_relation() const {
    if (const auto relation = step_.take_from(common_relations)) return *relation;
    if (ir::is_float(format_.type)) return step_.expect_from(float_relations);
    step_.require(!ir::is_signed(format_.type));
    return step_.expect_from(unsigned_relations);
  }

  Step& step_;
  Format format_;
  Relation relation_;
  std::optional<Primitive> combiner_;
  bool flushes_;
};

void lower_setp(Step& step) {
  const Format format = step.take_format();
  const Comparison comparison(step, format);
  const Value first = comparison.holds(0);
  if (step.operand(0).kind != TermKind::pair) return step.write(0, comparison.combine(first));
  const Value second = format.lanes == 2 ? comparison.holds(1) : step.on(Type::pred).bit_not(first);
  const Value combined = comparison.combine(first);
  step.write_pair(0, combined, comparison.combine(second));
}

void lower_set(Step& step) {
  const Format result = step.take_format();
  const Format source = step.take_format();
  const Comparison comparison(step, source);
  const Type lane_type = integer_type(result.width() / source.lanes);
  const Value truth =
      ir::is_float(result.type) ? float_constant(result.type, 1) : ir::mask_of(lane_type);
  step.require(!ir::is_float(result.type) || result.lanes == source.lanes);
  const auto lane = [&](unsigned index) {
    return step.on(lane_type).select(comparison.combine(comparison.holds(index)), truth, 0);
  };
  const Value low = lane(0);
  step.write(0, source.lanes == 1 ? low : pack_lanes(step, low, lane(1)));
}

void write_choice(Step& step, Type type, Value condition) {
  const Value chosen = step.read(1, type);
  step.write(0, step.on(type).select(condition, chosen, step.read(2, type)));
}

void lower_selp(Step& step) {
  write_choice(step, step.take_type(), step.read(3, Type::pred));
}

void lower_slct(Step& step) {
  const Type type = step.take_type();
  const Math test = step.on(step.take_type());
  const bool flushes = test.type == Type::f32 && step.take("ftz");
  write_choice(step, type, test.less_equal(0, test.flush_if(flushes, step.read(3, test.type))));
}

constexpr Row<Rule> comparison_table[] = {
    {"setp", lower_setp}, {"set", lower_set}, {"selp", lower_selp}, {"slct", lower_slct}};

}  // namespace

Rules comparison_rules() {
  return comparison_table;
}

}  // namespace atomcheck::ptx
