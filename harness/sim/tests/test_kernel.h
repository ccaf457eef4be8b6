// Runs a call written in PTX inside a small probe. The call gets the generic address of its u32
// cell in %cell and its operand in %value, and leaves its result in %old. It may use %thread,
// %lane, %block, the scratch registers %r<8>, %d<4>, %h<2>, %f<4> and %p<4>, and the variables
// below.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "launch/pack.h"
#include "ptx/module.h"
#include "sim/simulator.h"

namespace atomcheck::sim::testing {

inline constexpr unsigned pascal = 61;
inline constexpr unsigned volta = 70;

inline constexpr std::string_view probe_template = R"(
.version 7.6
.target sm_{target}
.address_size 64
.global .align 4 .u32 lock;
.global .align 4 .u32 seven = 7;
.shared .align 4 .u32 scratch;
.shared .align 16 .b8 atomcheck_shared_window[1056];
.extern .shared .align 16 .b8 dynamic[];
.visible .entry probe(.param .u64 arena) {{
  .local .align 8 .b8 stack[8];
  .reg .b64 %arena, %header, %home, %window, %slot, %cell, %wide, %from, %to, %d<4>;
  .reg .b32 %thread, %lane, %block, %size, %rounds, %word, %bytes, %value, %old, %r<8>;
  .reg .b16 %h<2>;
  .reg .f32 %f<4>;
  .reg .pred %more, %p<4>;
  ld.param.u64 %arena, [arena];
  mov.u32 %thread, %tid.x;
  and.b32 %lane, %thread, 31;
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mad.wide.u32 %header, %block, 32, %arena;
  ld.global.u32 %word, [%header];
  mad.wide.u32 %home, %word, 1, %arena;
  mov.u64 %window, %home;
  {enter}
  ld.global.u32 %word, [%header+16];
  mad.wide.u32 %slot, %word, 1, %arena;
  mad.wide.u32 %slot, %thread, 32, %slot;
  ld.global.u32 %rounds, [%header+20];
round:
  ld.global.u32 %word, [%slot+20];
  setp.eq.u32 %more, %word, 0;
  @%more bra next_round;
  ld.global.u32 %word, [%header+8];
  mad.wide.u32 %cell, %word, 1, %window;
  ld.global.u32 %word, [%slot+16];
  mad.wide.u32 %cell, %word, 4, %cell;
  ld.global.u32 %value, [%slot];
  // atomcheck: begin call
  {call}
  // atomcheck: end call
  st.global.u32 [%slot], %old;
  st.global.u32 [%slot+20], 3;
next_round:
  mad.wide.u32 %slot, %size, 32, %slot;
  sub.u32 %rounds, %rounds, 1;
  setp.ne.u32 %more, %rounds, 0;
  @%more bra round;
  {leave}
  ret;
}})";

// Thread 0 copies the window while the others wait.
inline std::string copy_window(std::string_view from, std::string_view to) {
  return fmt::format(R"(
  cvta.shared.u64 %window, atomcheck_shared_window;
  bar.sync 0;
  setp.ne.u32 %more, %thread, 0;
  @%more bra copied_{0};
  ld.global.u32 %bytes, [%header+4];
copy_{0}:
  sub.u32 %bytes, %bytes, 8;
  mad.wide.u32 %from, %bytes, 1, %{0};
  mad.wide.u32 %to, %bytes, 1, %{1};
  ld.u64 %wide, [%from];
  st.u64 [%to], %wide;
  setp.ne.u32 %more, %bytes, 0;
  @%more bra copy_{0};
copied_{0}:
  bar.sync 0;)",
                     from, to);
}

struct Shape {
  std::uint32_t threads = 1;  // of each block
  std::uint32_t blocks = 1;
  std::uint32_t rounds = 1;
  std::uint32_t stride = 1;  // every so many threads make calls
  std::uint32_t bytes = 4;
  std::uint32_t initial = 0;
};

struct Observed {
  Run run;
  History history;

  Ending ending() const { return history.ending; }

  std::uint32_t cell() const {
    return static_cast<std::uint32_t>(load(history.final, 0, Format::u32));
  }

  std::vector<Bits> returned() const {
    std::vector<Bits> values;
    values.reserve(history.records.size());
    for (const CallRecord& record : history.records) values.push_back(record.returned);
    return values;
  }
};

// Every call has the operand 1 and aims at the allocation's first cell.
class TestKernel {
 public:
  TestKernel(unsigned target, std::string_view call, Shape shape = {}, Space space = Space::global)
      : program_(lower(target, call, space)), simulator_(program_) {
    input_ = {.space = space, .blocks = shape.blocks, .threads_per_block = shape.threads};
    input_.initial.resize(shape.bytes);
    std::memcpy(input_.initial.data(), &shape.initial, std::min(shape.bytes, 4U));
    for (std::uint32_t thread = 0; thread < shape.blocks * shape.threads; thread += shape.stride) {
      for (std::uint32_t round = 0; round < shape.rounds; ++round) {
        input_.calls.push_back({.thread = thread, .round = round, .operand = 1});
      }
    }
    image_ = launch::pack(std::array<const Case*, 1>{&input_}, Semantics(), launch::Clock::engine);
  }

  Options options;

  std::uint32_t calls() const { return static_cast<std::uint32_t>(input_.calls.size()); }

  std::string opcode_at(ir::Label label) const {
    return program_->origins[program_->code[label].origin].opcode;
  }

  Observed run(Scheduler& scheduler) {
    Observed observed{simulator_.run(image_, scheduler, options)};
    const std::array<const Case*, 1> cases{&input_};
    observed.history = launch::unpack(cases, image_, observed.run.outcome).front();
    return observed;
  }

  Observed run() { return run(*replay_scheduler({})); }

  // Runs under the plain schedule, and under each seeded scheduler with so many seeds.
  std::vector<Observed> sample(std::uint64_t seeds) {
    std::vector<Observed> all{run()};
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      all.push_back(run(*random_scheduler(seed)));
      all.push_back(run(*pct_scheduler(seed, 3, all.front().run.steps)));
      all.push_back(run(*starving_scheduler(seed)));
    }
    return all;
  }

  template <typename Walk = DepthFirstScheduler>
  std::vector<Observed> explore() {
    std::vector<Observed> all;
    Walk scheduler;
    do {
      all.push_back(run(scheduler));
    } while (scheduler.advance());
    return all;
  }

 private:
  static std::shared_ptr<const ir::Program> lower(unsigned target, std::string_view call,
                                                  Space space) {
    const bool shared = space == Space::shared;
    const std::string text =
        fmt::format(probe_template, fmt::arg("target", target), fmt::arg("call", call),
                    fmt::arg("enter", shared ? copy_window("home", "window") : ""),
                    fmt::arg("leave", shared ? copy_window("window", "home") : ""));
    return std::make_shared<ir::Program>(ptx::Module(text).lower("probe"));
  }

  std::shared_ptr<const ir::Program> program_;
  Simulator simulator_;
  Case input_;
  launch::Image image_;
};

using Cells = std::set<std::uint32_t>;
using Returns = std::set<std::vector<Bits>>;
using Endings = std::set<Ending>;

template <typename Set, typename Projection>
Set collect(const std::vector<Observed>& all, Projection projection) {
  Set found;
  for (const Observed& observed : all) found.insert(std::invoke(projection, observed));
  return found;
}

inline Endings endings_of(const std::vector<Observed>& all) {
  return collect<Endings>(all, &Observed::ending);
}

// A run that did not complete shows as all ones.
inline Cells cells_of(const std::vector<Observed>& all) {
  return collect<Cells>(all, [](const Observed& observed) {
    return observed.ending() == Ending::completed ? observed.cell() : ~0U;
  });
}

inline Returns returns_of(const std::vector<Observed>& all) {
  return collect<Returns>(all, &Observed::returned);
}

inline constexpr std::string_view cas_loop = R"(
  ld.u32 %old, [%cell];
retry:
  mov.u32 %r0, %old;
  add.u32 %r1, %old, %value;
  atom.cas.b32 %old, [%cell], %r0, %r1;
  setp.ne.u32 %p0, %old, %r0;
  @%p0 bra retry;)";

inline constexpr std::string_view plain_add = R"(
  ld.u32 %old, [%cell];
  add.u32 %r1, %old, %value;
  st.u32 [%cell], %r1;)";

// A spin lock around plain_add, released after its loop.
inline std::string spin_lock(std::string_view fence = "membar.gl;", std::string_view wait = "") {
  return fmt::format(R"(
  mov.u32 %r7, 0;
acquire:
  {wait}
  atom.global.cas.b32 %r0, [lock], 0, 1;
  setp.ne.u32 %p0, %r0, 0;
  @%p0 bra acquire;
  {fence} {add} {fence}
  atom.global.exch.b32 %r0, [lock], 0;)",
                     fmt::arg("wait", wait), fmt::arg("fence", fence), fmt::arg("add", plain_add));
}

}  // namespace atomcheck::sim::testing
