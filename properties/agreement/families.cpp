// The table of forms. Besides its operands, an instruction may use the registers that batch.cpp
// sets up: a cell of the thread's own in each space, a mask of lanes, and %t to work in.

#include <fmt/format.h>

#include <span>

#include "agreement/forms.h"

namespace atomcheck::agreement {
namespace {

struct Entry {
  unsigned target;
  const char* types;
  const char* instruction;
  const char* before = "";
  const char* after = "";
};

constexpr const char* integers = "u16 s16 u32 s32 u64 s64";
constexpr const char* long_integers = "u32 s32 u64 s64";
constexpr const char* untyped = "b16 b32 b64";
constexpr const char* halves = "f16 f16x2";
constexpr const char* bfloats = "bf16 bf16x2";

constexpr const char* set_carry = "add.cc.u32 %t, $e:u32, 0x80000000;";
constexpr const char* set_borrow = "sub.cc.u32 %t, $e:u32, 0x80000000;";
constexpr const char* read_carry = "addc.u32 $f:u32, 0, 0;";
constexpr const char* read_borrow = "subc.u32 $f:u32, 0, 0;";

constexpr Entry integer_entries[] = {
    {61, integers, "(add/sub/mul.lo/mul.hi/div/rem/min/max).T $d, $a, $b"},
    {61, integers, "(mad.lo/mad.hi/sad).T $d, $a, $b, $c"},
    {61, "s16 s32 s64", "(neg/abs).T $d, $a"},
    {61, "s32", "(add/sub).sat.T $d, $a, $b"},
    {61, "s32", "(mad/mad24).hi.sat.T $d, $a, $b, $c"},
    {61, "u16 s16", "mul.wide.T $d:b32, $a, $b"},
    {61, "u32 s32", "mul.wide.T $d:b64, $a, $b"},
    {61, "u16 s16", "mad.wide.T $d:b32, $a, $b, $c:b32"},
    {61, "u32 s32", "mad.wide.T $d:b64, $a, $b, $c:b64"},
    {61, "u32 s32", "mul24.(lo/hi).T $d, $a, $b"},
    {61, "u32 s32", "mad24.(lo/hi).T $d, $a, $b, $c"},
    {61, long_integers, "(add.cc/addc/addc.cc).T $d, $a, $b", set_carry, read_carry},
    {61, long_integers, "(sub.cc/subc/subc.cc).T $d, $a, $b", set_borrow, read_borrow},
    {61, long_integers, "(mad/madc).(lo/hi).cc.T $d, $a, $b, $c", set_carry, read_carry},
    {61, long_integers, "madc.(lo/hi).T $d, $a, $b, $c", set_carry},
    {90, "u16x2 s16x2", "(add/min/max).T $d, $a, $b"},
    {90, "s32 s16x2", "(min/max).relu.T $d, $a, $b"},
};

constexpr Entry bit_entries[] = {
    {61, "pred b16 b32 b64", "(and/or/xor).T $d, $a, $b"},
    {61, "pred b16 b32 b64", "(not/mov).T $d, $a"},
    {61, untyped, "cnot.T $d, $a"},
    {61, "b32", "lop3.T $d, $a, $b, $c, (0x00/0x1a/0x80/0x96/0xca/0xe8/0xfe/0xff)"},
    {61, untyped, "(shl/shr).T $d, $a, $b:u32"},
    {61, integers, "shr.T $d, $a, $b:u32"},
    {61, "b32", "shf.(l/r).(wrap/clamp).T $d, $a, $b, $c"},
    {61, "b32 b64", "(popc/clz).T $d:u32, $a"},
    {61, "b32 b64", "brev.T $d, $a"},
    {61, "b32", "prmt.T(/.f4e/.b4e/.rc8/.ecl/.ecr/.rc16) $d, $a, $b, $c"},
    {61, long_integers, "bfe.T $d, $a, $b:u32, $c:u32"},
    {61, "b32 b64", "bfi.T $d, $a, $b, $c:u32, $e:u32"},
    {61, long_integers, "bfind(/.shiftamt).T $d:u32, $a"},
    {61, "b32", "fns.T $d, $a, %t, $c", "and.b32 %t, $b, 31;"},
    {70, "u32 s32", "szext.(wrap/clamp).T $d, $a, $b"},
    {70, "b32", "bmsk.(wrap/clamp).T $d, $a, $b"},
    {61, "f32 f64 u16 s32 u64", "mov.T $d, $a"},
    {61, "b16", "mov.b32 $d:b32, {$a, $b}"},
    {61, "b32", "mov.b64 $d:b64, {$a, $b}"},
    {61, "b16", "mov.b64 $d:b64, {$a, $b, $c, $e}"},
    {61, "b16", "mov.b32 {$d, $f}, $a:b32"},
    {61, "b32", "mov.b64 {$d, $f}, $a:b64"},
    {61, "b16", "mov.b64 {_, $d, _, $f}, $a:b64"},
    {61, "u32", "mov.T $d, %(laneid/lanemask_eq/lanemask_le/lanemask_lt/lanemask_ge/lanemask_gt)"},
};

constexpr Entry float_entries[] = {
    {61, "f32", "(add/sub/mul)(/.rn/.rz/.rm/.rp)(/.ftz)(/.sat).T $d, $a, $b"},
    {61, "f32", "(fma/mad).(rn/rz/rm/rp)(/.ftz)(/.sat).T $d, $a, $b, $c"},
    {61, "f32", "div.(approx/full/rn/rz/rm/rp)(/.ftz).T $d, $a, $b"},
    {61, "f32", "(rcp/sqrt).(approx/rn/rz/rm/rp)(/.ftz).T $d, $a"},
    {61, "f32", "(ex2/lg2/sin/cos).approx(/.ftz).T $d, $a"},
    {80, "f32", "tanh.approx.T $d, $a"},
    {61, "f32 f64", "rsqrt.approx(/.ftz).T $d, $a"},
    {61, "f32", "(min/max)(/.ftz).T $d, $a, $b"},
    {80, "f32", "(min/max)(/.ftz).NaN.T $d, $a, $b"},
    {86, "f32 f16 f16x2", "(min/max)(/.ftz)(/.NaN).xorsign.abs.T $d, $a, $b"},
    {61, "f32 f16 f16x2", "(neg/abs)(/.ftz).T $d, $a"},
    {61, "f32 f64", "copysign.T $d, $a, $b"},
    {61, "f32 f64", "testp.(finite/infinite/number/notanumber/normal/subnormal).T $d:pred, $a"},
    {61, "f64", "(add/sub/mul)(/.rn/.rz/.rm/.rp).T $d, $a, $b"},
    {61, "f64", "(fma/mad).(rn/rz/rm/rp).T $d, $a, $b, $c"},
    {61, "f64", "(div.rn/div.rz/div.rm/div.rp/min/max).T $d, $a, $b"},
    {61, "f64", "(rcp/sqrt).(rn/rz/rm/rp).T $d, $a"},
    {61, "f64", "(rcp.approx.ftz/neg/abs).T $d, $a"},
    {61, halves, "(add/sub/mul)(/.rn)(/.ftz)(/.sat).T $d, $a, $b"},
    {61, halves, "fma.rn(/.ftz)(/.sat).T $d, $a, $b, $c"},
    {80, halves, "fma.rn(/.ftz).relu.T $d, $a, $b, $c"},
    {80, halves, "(min/max)(/.ftz)(/.NaN).T $d, $a, $b"},
    {90, bfloats, "(add/sub/mul)(/.rn).T $d, $a, $b"},
    {80, bfloats, "fma.rn(/.relu).T $d, $a, $b, $c"},
    {80, bfloats, "(min/max)(/.NaN).T $d, $a, $b"},
    {86, bfloats, "(min/max)(/.NaN).xorsign.abs.T $d, $a, $b"},
    {80, bfloats, "(neg/abs).T $d, $a"},
};

// `~` stands for each comparison of floats.
constexpr const char* any_relation = "(eq/ne/lt/le/gt/ge/equ/neu/ltu/leu/gtu/geu/num/nan)";

constexpr Entry comparison_entries[] = {
    {61, untyped, "setp.(eq/ne).T $d:pred, $a, $b"},
    {61, integers, "setp.(eq/ne/lt/le/gt/ge).T $d:pred|$f:pred, $a, $b"},
    {61, "u16 u32 u64", "setp.(lo/ls/hi/hs).T $d:pred, $a, $b"},
    {61, "f32 f16x2", "setp.~(/.ftz).T $d:pred|$f:pred, $a, $b"},
    {61, "f16", "setp.~(/.ftz).T $d:pred, $a, $b"},
    {61, "f64", "setp.~.T $d:pred|$f:pred, $a, $b"},
    {90, "bf16", "setp.~.T $d:pred, $a, $b"},
    {90, "bf16x2", "setp.~.T $d:pred|$f:pred, $a, $b"},
    {61, "s32 f32 f16x2", "setp.lt.(and/or/xor).T $d:pred|$f:pred, $a, $b, (/!)$c:pred"},
    {61, integers, "set.(eq/lt/ge).(u32/s32/f32).T $d:b32, $a, $b"},
    {61, "f32 f64 f16 f16x2", "set.~.u32.T $d:b32, $a, $b"},
    {61, "f32", "set.(eq/ltu)(/.ftz).(s32/f32).T $d:b32, $a, $b"},
    {61, halves, "set.~(/.ftz).T.T $d, $a, $b"},
    {61, "s32 f32 f64", "set.(eq/lt).f16.T $d:b16, $a, $b"},
    {90, bfloats, "set.~.u32.T $d:b32, $a, $b"},
    {90, "bf16x2", "set.~.T.T $d, $a, $b"},
    {90, "s32 f16 f32", "set.(eq/lt).bf16.T $d:b16, $a, $b"},
    {61, "s32 f32", "set.lt.(and/or/xor).u32.T $d:b32, $a, $b, (/!)$c:pred"},
    {61, "b16 b32 b64 s32 f32 f64", "selp.T $d, $a, $b, $c:pred"},
    {61, "b16 b32 b64 f32 f64", "slct.T.s32 $d, $a, $b, $c:s32"},
    {61, "b16 b32 b64 f32 f64", "slct(/.ftz).T.f32 $d, $a, $b, $c:f32"},
};

constexpr Entry float_conversion_entries[] = {
    {61, "f32", "cvt(/.rni/.rzi/.rmi/.rpi)(/.ftz)(/.sat).T.T $d, $a"},
    {61, "f16 f64", "cvt(/.rni/.rzi/.rmi/.rpi)(/.sat).T.T $d, $a"},
    {90, "bf16", "cvt(/.rni/.rzi/.rmi/.rpi).T.T $d, $a"},
    {61, "f16", "cvt(/.ftz)(/.sat).f32.T $d:f32, $a"},
    {61, "f16", "cvt(/.sat).f64.T $d:f64, $a"},
    {61, "f32", "cvt(/.ftz)(/.sat).f64.T $d:f64, $a"},
    {61, "f32", "cvt.(rn/rz/rm/rp)(/.ftz)(/.sat).f16.T $d:f16, $a"},
    {61, "f64", "cvt.(rn/rz/rm/rp)(/.sat).f16.T $d:f16, $a"},
    {61, "f64", "cvt.(rn/rz/rm/rp)(/.ftz)(/.sat).f32.T $d:f32, $a"},
    {80, "bf16", "cvt.f32.T $d:f32, $a"},
    {90, "bf16", "cvt.ftz.f32.T $d:f32, $a"},
    {90, "bf16", "cvt.f64.T $d:f64, $a"},
    {90, "bf16", "cvt.(rn/rz/rm/rp).f16.T $d:f16, $a"},
    {90, "f16 f64", "cvt.(rn/rz/rm/rp).bf16.T $d:bf16, $a"},
    {90, "f32", "cvt.(rm/rp/rn.ftz/rz.ftz/rm.ftz/rp.ftz).bf16.T $d:bf16, $a"},
    {80, "bf16", "cvt.(rn/rz).T.f32 $d, $a:f32"},
    {80, "f16 bf16", "cvt.(rn/rz).(relu/satfinite/relu.satfinite).T.f32 $d, $a:f32"},
    {80, "f16x2 bf16x2", "cvt.(rn/rz)(/.relu)(/.satfinite).T.f32 $d, $a:f32, $b:f32"},
    {90, "f32", "cvt.rn.satfinite(/.relu).(e4m3x2/e5m2x2).T $d:b16, $a, $b"},
    {90, "f16x2", "cvt.rn.satfinite(/.relu).(e4m3x2/e5m2x2).T $d:b16, $a"},
    {90, "b16", "cvt.rn(/.relu).f16x2.(e4m3x2/e5m2x2) $d:f16x2, $a"},
    {61, "u8 s8 u16 s16", "cvt.T.s32 $d:b32, $a:s32"},
    {61, "u8 s8 u16 s16", "cvt.rzi.T.f32 $d:b32, $a:f32"},
};

constexpr const char* converge = "bar.warp.sync -1;";

constexpr Entry warp_entries[] = {
    {61, "b32", "shfl.(up/down/bfly/idx).T $d|$f:pred, $a, $b, $c", converge},
    {61, "b32", "vote.ballot.T $d, $a:pred", converge},
    {61, "pred", "vote.(all/any/uni).T $d, $a", converge},
    {61, "b32", "activemask.T $d", converge},
    {70, "b32", "shfl.sync.(up/down/bfly/idx).T $d|$f:pred, $a, $b, ($c/0/31/0x101f/0x1800), -1"},
    {70, "b32", "vote.sync.ballot.T $d, (/!)$a:pred, (-1/%lanes)"},
    {70, "pred", "vote.sync.(all/any/uni).T $d, (/!)$a, (-1/%lanes)"},
    {70, "b32 b64", "match.any.sync.T $d:b32, $a, (-1/%lanes)"},
    {70, "b32 b64", "match.all.sync.T $d:b32|$f:pred, $a, (-1/%lanes)"},
    {80, "u32 s32", "redux.sync.(add/min/max).T $d, $a, (-1/%lanes)"},
    {80, "b32", "redux.sync.(and/or/xor).T $d, $a, (-1/%lanes)"},
    {90, "b32", "elect.sync $d|$f:pred, -1"},
    {70, "u32", "(bar/barrier).red.popc.T $d, 0, (/!)$a:pred"},
    {70, "pred", "(bar/barrier).red.(and/or).T $d, 0, (/!)$a"},
};

constexpr const char* fill_global = "st.volatile.B [%global], $a;";
constexpr const char* fill_wide =
    "st.volatile.v2.b64 [%global], {$a, $b}; st.volatile.v2.b64 [%shared], {$a, $b}; "
    "mov.b128 %same, {$a, $b}; mov.b128 %wide, {$a, $c};";
constexpr const char* read_global = "ld.volatile.B $f, [%global];";

constexpr Entry other_memory_entries[] = {
    {61, "pred", "isspacep.(global/shared/local) $d, %(global/shared/local)"},
    {61, "u64", "cvta.shared.T $d, %in_shared", "", "sub.u64 $d, $d, %shared;"},
    {61, "u32", "ldu.global.T $d, [%first_row]"},
    {61, "u32", "ld.global(.nc/.ca/.cg/.cs/.lu/.cv).T $d, [%row]"},
    {61, "u32 u64", "ld.global.v2.T {$d, $f}, [%row]"},
    {61, "u16 u32", "ld.global.v4.T {_, $d, _, $f}, [%row]"},
    {61, "u16 u32", "st.global.v2.T [%in_global], {$a, $b}", "st.u64 [%global], 0;",
     "ld.u64 $d:u64, [%global];"},
    {70, "u32", "ld.(relaxed/acquire).(cta/gpu/sys).T $d, [%global]", fill_global},
    {70, "u32", "st.(relaxed/release).(cta/gpu/sys).T [%global], $a", "", read_global},
    {70, "u32", "atom.(relaxed/acquire/release/acq_rel).(cta/gpu/sys).add.T $d, [%global], $b",
     fill_global, read_global},
    {70, "f32", "atom.(cta/sys).add.T $d, [%global], $b", fill_global, read_global},
    {90, "f32", "atom.global.add.v2.T {$d, %t}, [%in_global], {$b, $c}", fill_global, read_global},
    {90, "f16x2 bf16x2", "atom.global.(add/min/max).noftz.v2.T {$d, %t}, [%in_global], {$b, $c}",
     fill_global, read_global},
    {90, "f32", "atom.global.add.v4.T {%t, %t2, %t3, $d}, [%in_global], {$a, $b, $c, $e}",
     "st.global.v4.f32 [%in_global], {$e, $c, $b, $a};", "ld.global.f32 $f, [%in_global+8];"},
    {90, "f16x2 bf16x2",
     "atom.global.add.noftz.v4.T {%t, %t2, %t3, $d}, [%in_global], {$a, $b, $c, $e}",
     "st.global.v4.b32 [%in_global], {$e, $c, $b, $a};", "ld.global.b32 $f, [%in_global+8];"},
    {90, "b64", "atom.exch.b128 %wide, [%(global/shared)], %wide", fill_wide,
     "mov.b128 {$d, $f}, %wide;"},
    {90, "b64", "atom.cas.b128 %wide, [%global], %(same/wide), %wide", fill_wide,
     "ld.volatile.v2.b64 {$d, $f}, [%global];"},
    {90, "b64", "atom.cas.b128 %wide, [%shared], %(same/wide), %wide", fill_wide,
     "ld.volatile.v2.b64 {$d, $f}, [%shared];"},
    // These have no result, and must leave the cell as it is.
    {61, "u32", "membar.(cta/gl/sys)", fill_global, read_global},
    {70, "u32", "fence.(sc/acq_rel).(cta/gpu/sys)", fill_global, read_global},
    {61, "u32", "(prefetch.L2/prefetchu.L1) [%global]", fill_global, read_global},
    {70, "u32", "(nanosleep.u32 1/bar.sync 0/barrier.sync 0)", fill_global, read_global},
    {80, "u32", "createpolicy.fractional.(L2::evict_last/L2::evict_unchanged).b64 %c64, 1.0",
     fill_global, "ld.global.L2::cache_hint.u32 $d:u32, [%in_global], %c64;"},
};

// What follows the space in an atomic's opcode. All but exch and cas are reductions too.
constexpr Entry atomic_entries[] = {
    {61, "b32 b64", "(and/or/xor)"},  {61, "u32 s32 u64 f32 f64", "add"},
    {61, long_integers, "(min/max)"}, {61, "u32", "(inc/dec)"},
    {61, "f16x2", "add.noftz"},       {70, "f16", "add.noftz"},
    {90, bfloats, "add.noftz"},
};

struct Cell {
  const char* space;
  const char* address;
  const char* generic_address;
};

constexpr Cell atomic_cells[] = {{".global", "%in_global", "%global"},
                                 {".shared", "%in_shared", "%shared"},
                                 {"", "%global", "%global"},
                                 {"", "%shared", "%shared"}};
constexpr Cell local_cell{".local", "%in_local", "%local"};

void add_entries(std::span<const Entry> entries, std::vector<Family>& families) {
  for (const Entry& entry : entries) {
    std::string instruction = entry.instruction;
    if (const std::size_t at = instruction.find('~'); at != std::string::npos) {
      instruction.replace(at, 1, any_relation);
    }
    families.push_back({entry.target, entry.types, instruction, entry.before, entry.after});
  }
}

void add_atomics(const Cell& cell, std::vector<Family>& families) {
  const auto add = [&](unsigned target, const char* types, const std::string& instruction) {
    families.push_back({target, types, instruction,
                        fmt::format("st.volatile.B [{}], $a;", cell.generic_address),
                        fmt::format("ld.volatile.B $f, [{}];", cell.generic_address)});
  };
  const auto atom = [&](const char* op, const char* operands) {
    return fmt::format("atom{}.{}.T $d, [{}], {}", cell.space, op, cell.address, operands);
  };
  for (const Entry& entry : atomic_entries) {
    add(entry.target, entry.types, atom(entry.instruction, "$b"));
    add(entry.target, entry.types,
        fmt::format("red{}.{}.T [{}], $b", cell.space, entry.instruction, cell.address));
  }
  add(61, "b32 b64", atom("exch", "$b"));
  add(61, "b32 b64", atom("cas", "$b, $c"));
  add(70, "b16", atom("cas", "$b, $c"));
}

void add_loads_and_stores(const Cell& cell, std::vector<Family>& families) {
  const std::string fill = fmt::format("st.b64 [{}], $a:b64;", cell.generic_address);
  const std::string read = fmt::format("ld.b64 $d:b64, [{}];", cell.generic_address);
  const auto load = [&](const char* result, unsigned offset) {
    return fmt::format("ld{}.T {}, [{}+{}]", cell.space, result, cell.address, offset);
  };
  families.push_back({61, "u8 s8 u16 s16 u32 s32", load("($d:b32/$d:b64)", 4), fill});
  families.push_back({61, "b64 f32 f64", load("$d", 0), fill});
  families.push_back({61, "u8 u16 u32 f32",
                      fmt::format("st{}.T [{}+4], $b", cell.space, cell.address), fill, read});
}

// PTX refuses .sat where no value needs it.
bool can_overflow(ir::Type from, ir::Type to) {
  if (ir::is_signed(from) == ir::is_signed(to)) return ir::width_of(to) < ir::width_of(from);
  return ir::is_signed(from) || ir::width_of(to) <= ir::width_of(from);
}

void add_integer_conversions(std::vector<Family>& families) {
  constexpr const char* all[] = {"u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64"};
  const auto type_of = [](const char* name) { return ptx::look_up(ptx::formats, name)->type; };
  for (const char* integer : all) {
    for (const char* from : all) {
      const char* clamps = can_overflow(type_of(from), type_of(integer)) ? "(/.sat)" : "";
      families.push_back({61, from, fmt::format("cvt{0}.{1}.T $d:{1}, $a", clamps, integer)});
    }
    const auto to_integer = [&](const char* modifiers) {
      return fmt::format("cvt.(rni/rzi/rmi/rpi){0}.{1}.T $d:{1}, $a", modifiers, integer);
    };
    const auto to_float = [&](const char* modifiers) {
      return fmt::format("cvt.{0}.T.{1} $d, $a:{1}", modifiers, integer);
    };
    families.push_back({61, "f16 f64", to_integer("")});
    families.push_back({61, "f32", to_integer("(/.ftz/.sat)")});
    families.push_back({61, "f16 f32 f64", to_float("(rn/rz/rm/rp/rn.sat)")});
    if (ir::width_of(type_of(integer)) == 8) continue;
    families.push_back({90, "bf16", to_integer("")});
    families.push_back({90, "bf16", to_float("(rn/rz/rm/rp)")});
  }
}

}  // namespace

std::vector<Family> all_families() {
  std::vector<Family> families;
  add_entries(integer_entries, families);
  add_entries(bit_entries, families);
  add_entries(float_entries, families);
  add_entries(comparison_entries, families);
  add_entries(float_conversion_entries, families);
  add_integer_conversions(families);
  add_entries(warp_entries, families);
  add_entries(other_memory_entries, families);
  for (const Cell& cell : atomic_cells) {
    add_atomics(cell, families);
    add_loads_and_stores(cell, families);
  }
  add_loads_and_stores(local_cell, families);
  return families;
}

}  // namespace atomcheck::agreement
