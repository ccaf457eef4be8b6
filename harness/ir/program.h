// A kernel as one flat list of instructions: pure primitives on raw bits, and a few memory and
// control effects. Function calls are inlined, and packed arithmetic is split into lanes, so that
// the simulator and the prover are each one plain switch.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace atomcheck::ir {

// A register holds 64 raw bits. An instruction reads the low bits that its type names, and writes
// its result zero-extended; a predicate is 0 or 1.
using Register = std::uint32_t;
using Label = std::uint32_t;  // an index into Program::code

inline constexpr Register no_register = std::numeric_limits<Register>::max();
inline constexpr Label no_label = std::numeric_limits<Label>::max();

struct Operand {
  Register source = no_register;
  std::uint64_t constant = 0;  // the value, when there is no register
};

enum class Type : std::uint8_t { pred, u8, u16, u32, u64, s8, s16, s32, s64, f16, bf16, f32, f64 };
enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up };

// Every corner has one meaning:
// - Integer x / 0 is all ones and x % 0 is x. MIN / -1 is MIN and MIN % -1 is 0. Quotients round
//   toward zero.
// - A computed NaN has every bit set but the sign. In f64 it is the first NaN of b, c and a (div:
//   a and b), quieted, or else 0xfff8'0000'0000'0000. Converting to or from f64 quiets a NaN but
//   keeps its sign and payload. Move, select, the bit operations and flush_subnormal change none.
// - Float to integer rounds by `rounding`, then clamps. NaN gives 0, but 1 << (width - 1) from f64
//   or to 64 bits.
// - Counts and bit reversal are over the type's width, so 0 has `width` leading zeros.
// - Permute reads four nibbles. One with its top bit set fills its byte with the picked byte's
// sign.
// - Integer fma is a * b + c, wrapped. A primitive that has no meaning for its type gives 0.
enum class Primitive : std::uint8_t {
  move,
  select,  // c ? a : b
  bit_and,
  bit_or,
  bit_xor,
  shift_left,   // by the u32 b; a count past the width acts as the width
  shift_right,  // arithmetic for signed types
  permute,      // the u32 made of the bytes of b:a that the nibbles of c pick, as in prmt
  count_ones,
  count_leading_zeros,
  reverse_bits,
  add,  // integers wrap; floats round once and keep subnormals
  sub,
  mul,
  mul_high,
  div,
  rem,
  fma,
  sqrt,
  min,  // floats: the operand that is not NaN, and -0 is below +0
  max,
  equal,  // comparisons give a predicate, false if either float is NaN
  less,
  less_equal,
  unordered,
  convert,           // from `type` to `result_type`; integers truncate or extend; floats clamp
  round_to_integer,  // float to float
  flush_subnormal,   // to a zero of the same sign
  exp2,              // from here on: on f32 only, and always approximate
  log2,
  sine,
  cosine,
  tanh,
};

constexpr bool is_transcendental(Primitive primitive) {
  return primitive >= Primitive::exp2;
}

// Where PTX allows more than one result. Evaluation gives a typical one.
enum class Accuracy : std::uint8_t { exact, fusable, approximate };

struct Compute {
  Primitive primitive = Primitive::move;
  Type type = Type::u64;         // of the operands
  Type result_type = Type::u64;  // read by convert only
  Rounding rounding = Rounding::nearest_even;
  Accuracy accuracy = Accuracy::exact;
  Register result = no_register;
  Operand a, b, c;
};

// A generic address is a global one, unless it lies in the shared or the local window. Addresses
// in those two spaces count from their window's base. Constant data is global.
enum class Space : std::uint8_t { generic, global, shared, local };

inline constexpr std::uint64_t window_size = std::uint64_t{1} << 24;
// No multiple of 2^32, so that a generic pointer cut to 32 bits is not a valid shared address.
inline constexpr std::uint64_t shared_window = 0x7f10'4000'0000;
inline constexpr std::uint64_t local_window = 0x7f20'0000'0000;
inline constexpr std::uint64_t global_variables_base = 0x7e00'0000'0000;

struct Address {
  Space space = Space::generic;  // as the instruction states it
  Operand base;
  std::int64_t displacement = 0;  // the sum wraps at 32 bits in the shared and local spaces
  bool global_only = false;       // the instruction's form is undefined in any other space
};

// Each includes those before it. A launch has no clusters, so cluster scope is block scope.
enum class Scope : std::uint8_t { block, device, system };

// A weak access is a plain one, and has no scope. A volatile access is relaxed at system scope.
// Only a fence can be seq_cst: fence.sc and membar are.
enum class Order : std::uint8_t { weak, relaxed, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Order order) {
  return order == Order::acquire || order >= Order::acq_rel;
}
constexpr bool releases(Order order) {
  return order >= Order::release;
}

// An atomic access to 128 bits is several accesses to its halves. No other thread comes between
// them.
enum class Part : std::uint8_t { whole, first, later };

// A vector access is split into elements; the first carries the whole vector's alignment.
struct Load {
  Register result = no_register;
  Address address;
  std::uint8_t size = 0;
  std::uint8_t alignment = 0;
  Order order = Order::weak;
  Scope scope = Scope::device;
  bool is_volatile = false;
  bool coherent = true;  // false for ld.nc and ldu, which may never see a write of this kernel's
  bool uniform = false;  // ldu: undefined unless all lanes of the warp give the same address
  Part part = Part::whole;
};

struct Store {
  Operand value;
  Address address;
  std::uint8_t size = 0;
  std::uint8_t alignment = 0;
  Order order = Order::weak;
  Scope scope = Scope::device;
  bool is_volatile = false;
  Part part = Part::whole;
};

enum class AtomicOp : std::uint8_t {
  exchange,
  compare_exchange,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  increment,
  decrement
};

// An f32 add flushes subnormals in global memory and keeps them in shared memory.
struct Atomic {
  AtomicOp op = AtomicOp::exchange;
  Type type = Type::u32;
  std::uint8_t lanes = 1;  // 2 for f16x2 and bf16x2
  std::uint8_t alignment = 0;
  Order order = Order::relaxed;
  Scope scope = Scope::device;
  bool reduction = false;         // red, which is no read: a later fence acquires nothing from it
  Register result = no_register;  // the old value; no register for a reduction
  Address address;
  Operand value;
  Operand expected;
  Part part = Part::whole;
};

struct Fence {
  Order order = Order::seq_cst;
  Scope scope = Scope::device;
};

// A proof knows nothing of the machine. A register that depends on it
// is lowered to its value in the simulator plus `tolerance`: 0 there, and anything in a proof.
enum class Special : std::uint8_t {
  thread_index,
  block_size,
  block_index,
  grid_size,
  clock,
  timer,  // another clock
  tolerance
};

constexpr bool is_clock(Special which) {
  return which == Special::clock || which == Special::timer;
}

// `whole` numbers all threads of a block, or all blocks of the grid, with x running fastest.
enum class Axis : std::uint8_t { x, y, z, whole };

struct ReadSpecial {
  Register result = no_register;
  Special which = Special::thread_index;
  Axis axis = Axis::x;
};

// The kernel's parameters are scalars.
struct ReadParameter {
  Register result = no_register;
  std::uint32_t index = 0;
};

enum class WarpOp : std::uint8_t {
  active_mask,
  sync,
  ballot,   // the lanes of `mask` whose value is not 0; votes are lowered to this
  shuffle,  // the value of lane `source_lane`, which the lowering works out
  match,    // the lanes of `mask` with the same value
  reduce,   // the values of `mask`, folded with `fold` on `type`
};

// All but active_mask wait for the lanes of `mask` that have not exited.
struct WarpCollective {
  WarpOp op = WarpOp::sync;
  Type type = Type::u32;
  Primitive fold = Primitive::add;
  Register result = no_register;
  Operand mask;
  Operand value;
  Operand source_lane;
  std::uint8_t mode = 0;  // .up, .any and the like; lanes meet only in the same op, type and mode
};

struct Barrier {
  Operand id;
  Operand threads;  // the constant 0 for the whole block
  bool waits = true;
  bool aligned = true;  // undefined unless all lanes of a warp execute this very instruction
  Operand vote;
  Register votes = no_register;  // how many threads came with a vote that is not 0
};

// Taken if the predicate equals `when`; always taken if there is no predicate. Every other guarded
// PTX instruction is lowered to a branch around it. Paths that trap or leave early do not count
// toward `reconverge`, which may therefore be one of the branch's own two successors.
struct Branch {
  Register predicate = no_register;
  bool when = true;
  Label target = 0;
  Label reconverge = no_label;  // the immediate post-dominator, where a lock-step warp rejoins
};

// The probe brackets each call with these.
struct BeginCall {};
struct EndCall {};

// nanosleep: a hint to run someone else.
struct Yield {};
struct Exit {};

struct Trap {
  std::string reason;
  bool is_assertion = false;
  std::optional<std::uint64_t> condition;  // the local address of a pointer to an assert's text
};

// Stands for what the lowering lacks. Only a run that reaches it is inconclusive.
struct Unsupported {
  std::string reason;
};

using Action =
    std::variant<Compute, Load, Store, Atomic, Fence, ReadSpecial, ReadParameter, WarpCollective,
                 Barrier, Branch, BeginCall, EndCall, Yield, Exit, Trap, Unsupported>;

struct Instruction {
  Action action;
  std::uint32_t origin = 0;  // an index into Program::origins
};

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
};

// The PTX instruction that some instructions came from.
struct Origin {
  std::string opcode;  // with its modifiers: "atom.global.cas.b32"
  std::uint32_t ptx_line = 0;
  std::vector<SourceLine> frames;  // innermost first, out to the kernel
};

struct Variable {
  std::string name;
  Space space = Space::global;  // global or shared; variables never touch each other
  std::uint64_t address = 0;    // in its space
  std::uint64_t size = 0;
  std::vector<std::uint8_t> initial;  // of a global; zeros follow
};

struct Program {
  unsigned target = 0;            // 61 for sm_61
  std::vector<Instruction> code;  // starts at 0, and never runs off the end
  std::vector<Origin> origins;
  std::vector<Variable> variables;  // those that this kernel mentions
  std::uint32_t registers = 0;
  std::uint32_t local_bytes = 0;             // each thread's, from local address 0
  std::uint64_t dynamic_shared_address = 0;  // past every shared variable
};

}  // namespace atomcheck::ir
