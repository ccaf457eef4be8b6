#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

using ir::WarpOp;

enum class ShuffleMode : std::uint8_t { up, down, butterfly, index };

constexpr Row<ShuffleMode> shuffle_modes[] = {{"up", ShuffleMode::up},
                                              {"down", ShuffleMode::down},
                                              {"bfly", ShuffleMode::butterfly},
                                              {"idx", ShuffleMode::index}};

// The instructions that are lowered to a ballot. Lanes in two different ones do not meet.
enum class BallotMode : std::uint8_t { ballot, any, all, uniform, match, elect };

constexpr Row<BallotMode> vote_modes[] = {{"ballot", BallotMode::ballot},
                                          {"any", BallotMode::any},
                                          {"all", BallotMode::all},
                                          {"uni", BallotMode::uniform}};

constexpr Row<Primitive> warp_folds[] = {
    {"add", Primitive::add},     {"min", Primitive::min},   {"max", Primitive::max},
    {"and", Primitive::bit_and}, {"or", Primitive::bit_or}, {"xor", Primitive::bit_xor},
};

Value active_lanes(const Step& step) {
  return step.emitter.produce(ir::WarpCollective{WarpOp::active_mask});
}

// The forms without .sync act on whichever lanes are together.
Value take_member_mask(Step& step, std::size_t operand) {
  return step.take("sync") ? step.read(operand, Type::u32) : active_lanes(step);
}

Value ballot(const Step& step, BallotMode mode, Value mask, Value vote) {
  return step.emitter.produce(ir::WarpCollective{
      .op = WarpOp::ballot, .mask = mask, .value = vote, .mode = static_cast<std::uint8_t>(mode)});
}

void lower_activemask(Step& step) {
  step.expect("b32");
  step.write(0, active_lanes(step));
}

Value shuffle_target(const Math& math, ShuffleMode mode, Value lane, Value amount, Value segment) {
  switch (mode) {
    case ShuffleMode::up: return math.sub(lane, amount);
    case ShuffleMode::down: return math.add(lane, amount);
    case ShuffleMode::butterfly: return math.bit_xor(lane, amount);
    case ShuffleMode::index: break;
  }
  const Value first = math.bit_and(lane, segment);
  return math.bit_or(first, math.bit_and(amount, math.bit_not(segment)));
}

// Operand 3 packs the last lane of a segment, and the mask of the bits that name the segment.
void lower_shuffle(Step& step) {
  step.expect("b32");
  const ShuffleMode mode = step.expect_from(shuffle_modes);
  const Math math = step.on(Type::s32);
  const Value lane = lane_index(step.emitter);
  const Value amount = math.bit_and(step.read(2, Type::u32), 31);
  const Value packed = step.read(3, Type::u32);
  const Value segment = math.bit_and(math.shift_right(packed, 8), 31);
  const Value bound =
      shuffle_target(math, ShuffleMode::index, lane, math.bit_and(packed, 31), segment);
  const Value target = shuffle_target(math, mode, lane, amount, segment);
  const Value in_range =
      mode == ShuffleMode::up ? math.less_equal(bound, target) : math.less_equal(target, bound);
  const ir::WarpCollective shuffle{.op = WarpOp::shuffle,
                                   .mask = take_member_mask(step, 4),
                                   .value = step.read(1, Type::u32),
                                   .source_lane = math.select(in_range, target, lane),
                                   .mode = static_cast<std::uint8_t>(mode)};
  step.write_pair(0, step.emitter.produce(shuffle), in_range);
}

void lower_vote(Step& step) {
  const Math u32 = step.on(Type::u32);
  const Math logic = step.on(Type::pred);
  const Value vote = step.read(1, Type::pred);
  const Value mask = take_member_mask(step, 2);
  const BallotMode mode = step.expect_from(vote_modes);
  const auto lanes_with = [&](Value predicate) { return ballot(step, mode, mask, predicate); };
  step.expect(mode == BallotMode::ballot ? "b32" : "pred");
  if (mode == BallotMode::ballot) return step.write(0, lanes_with(vote));
  if (mode == BallotMode::any) return step.write(0, u32.less(0, lanes_with(vote)));
  const Value all = u32.equal(lanes_with(logic.bit_not(vote)), 0);
  if (mode == BallotMode::all) return step.write(0, all);
  step.write(0, logic.bit_or(all, u32.equal(lanes_with(vote), 0)));
}

void lower_match(Step& step) {
  step.expect("sync");
  const Type type = step.take_type();
  const Value mask = step.read(2, Type::u32);
  const bool needs_all = step.take("all");
  const Value peers =
      step.emitter.produce(ir::WarpCollective{.op = WarpOp::match,
                                              .type = type,
                                              .mask = mask,
                                              .value = step.read(1, type),
                                              .mode = static_cast<std::uint8_t>(needs_all)});
  step.require(needs_all || step.take("any"));
  if (!needs_all) return step.write(0, peers);
  const Math u32 = step.on(Type::u32);
  const Value all = u32.equal(peers, ballot(step, BallotMode::match, mask, 1));
  step.write_pair(0, u32.select(all, peers, 0), all);
}

void lower_redux(Step& step) {
  step.expect("sync");
  const Type type = step.take_type();
  step.require(!ir::is_float(type));
  step.write(0, step.emitter.produce(ir::WarpCollective{.op = WarpOp::reduce,
                                                        .type = type,
                                                        .fold = step.expect_from(warp_folds),
                                                        .mask = step.read(2, Type::u32),
                                                        .value = step.read(1, type)}));
}

// The lowest lane is elected.
void lower_elect(Step& step) {
  step.expect("sync");
  step.require(step.operand(0).kind == TermKind::pair);
  const Math u32 = step.on(Type::u32);
  const Value members = ballot(step, BallotMode::elect, step.read(1, Type::u32), 1);
  const Value leader =
      u32.apply(Primitive::count_leading_zeros, u32.apply(Primitive::reverse_bits, members));
  step.write_pair(0, leader, u32.equal(leader, lane_index(step.emitter)));
}

void lower_barrier_reduction(Step& step, bool aligned) {
  const Math u32 = step.on(Type::u32);
  const bool counts_threads = step.has_operand(3);
  const bool needs_all = step.take("and");
  const Value vote = step.read(counts_threads ? 3 : 2, Type::pred);
  const ir::Barrier barrier{.id = step.read(1, Type::u32),
                            .threads = counts_threads ? step.read(2, Type::u32) : Value(),
                            .aligned = aligned,
                            .vote = needs_all ? step.on(Type::pred).bit_not(vote) : vote,
                            .votes = step.emitter.temporary()};
  step.emitter.emit(barrier);
  const Value votes = Value::in(barrier.votes);
  if (!needs_all && step.take("popc")) {
    step.expect("u32");
    return step.write(0, votes);
  }
  step.expect("pred");
  step.require(needs_all || step.take("or"));
  step.write(0, needs_all ? u32.equal(votes, 0) : u32.less(0, votes));
}

// Every bar is aligned, and a barrier only if it says so.
template <bool always_aligned>
void lower_barrier(Step& step) {
  if (step.take("warp")) {
    step.expect("sync");
    step.emitter.emit(ir::WarpCollective{.op = WarpOp::sync, .mask = step.read(0, Type::u32)});
    return;
  }
  step.take("cta");
  const bool aligned = step.take("aligned") || always_aligned;
  if (step.take("red")) return lower_barrier_reduction(step, aligned);
  const bool waits = step.take("sync");
  step.require(waits || step.take("arrive"));
  step.emitter.emit(ir::Barrier{.id = step.read(0, Type::u32),
                                .threads = step.has_operand(1) ? step.read(1, Type::u32) : Value(),
                                .waits = waits,
                                .aligned = aligned});
}

void lower_nanosleep(Step& step) {
  step.expect("u32");
  step.operand(0);
  step.emitter.emit(ir::Yield{});
}

constexpr Row<Rule> warp_table[] = {
    {"activemask", lower_activemask},
    {"shfl", lower_shuffle},
    {"vote", lower_vote},
    {"match", lower_match},
    {"redux", lower_redux},
    {"elect", lower_elect},
    {"bar", lower_barrier<true>},
    {"barrier", lower_barrier<false>},
    {"nanosleep", lower_nanosleep},
};

}  // namespace

Rules warp_rules() {
  return warp_table;
}

}  // namespace atomcheck::ptx
