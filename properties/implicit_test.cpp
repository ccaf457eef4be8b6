// The kernels that write out and check an implicit case agree with the host, on right histories and
// on wrong ones.

#include <map>
#include <random>

#include "generate/cases.h"
#include "generate/implicit.h"
#include "gpu/implicit_kernels.h"
#include "inputs.h"
#include "judge/implicit.h"
#include "judge/judge.h"
#include "launch/arena.h"
#include "launch/implicit.h"
#include "launch/implicit_abi.h"
#include "launch/pack.h"
#include "model/names.h"
#include "oracle/oracle.h"
#include "pipeline/tests/simulated_gpu.h"

namespace atomcheck::properties {
namespace {

using pipeline::implicit_kernel_image;
using Arena = std::vector<std::uint8_t>;
using RunKernel = std::function<Arena(const char* entry, const launch::Image& image)>;

enum class Flaw : std::uint8_t {
  none,
  lost_update,
  made_twice,
  wrong_return,
  wrong_final,
  out_of_turn,
  out_of_time,
  ends_before_it_starts,
  margin_changed,
  stray_bits,
  unfinished
};
constexpr unsigned flaws = static_cast<unsigned>(Flaw::unfinished) + 1;

// Makes the calls in the arena one after the other, round by round, with one flaw.
class SerialRun {
 public:
  SerialRun(const Semantics& semantics, const Case& input, const launch::Image& image, Arena arena,
            std::uint64_t seed)
      : semantics_(semantics),
        input_(input),
        allocation_(image.allocations.front()),
        layout_(input, allocation_, image),
        arena_(std::move(arena)),
        random_(seed),
        calls_(input.calls) {
    std::ranges::shuffle(calls_, random_);
    std::ranges::stable_sort(calls_, {}, &Call::round);
  }

  Arena with(Flaw flaw) && {
    if (flaw == Flaw::out_of_turn) std::ranges::reverse(calls_);
    const Call victim = calls_[random_() % calls_.size()];
    for (const Call& call : calls_) make(call, call == victim ? flaw : Flaw::none);
    if (flaw == Flaw::wrong_final) arena_[cell_of(victim)] ^= 1;
    if (flaw == Flaw::margin_changed) arena_[margin_byte()] ^= 0x40;
    return std::move(arena_);
  }

 private:
  std::size_t cell_of(const Call& call) const {
    return allocation_.window + atomcheck_guard_bytes +
           offset_of(input_, semantics_.format, call.index);
  }

  std::size_t margin_byte() {
    const auto [first, last] = std::ranges::minmax(calls_, {}, &Call::index);
    const std::size_t before = cell_of(first) - allocation_.window;
    const std::size_t cells = cell_of(last) + bytes_of(semantics_.format) - cell_of(first);
    const std::size_t byte = random_() % (allocation_.window_bytes - cells);
    return allocation_.window + byte + (byte < before ? 0 : cells);
  }

  void make(const Call& call, Flaw flaw) {
    const Format format = semantics_.format;
    auto slot = launch::read_at<AtomcheckSlot>(arena_, layout_.slot(call));
    const auto step = [&](Bits old) {
      return oracle::apply(format, semantics_.op, old, slot.atomcheck_value,
                           slot.atomcheck_expected);
    };
    const auto old = static_cast<Bits>(load(arena_, cell_of(call), format));
    const Bits stored = flaw == Flaw::made_twice ? step(step(old)) : step(old);
    if (flaw != Flaw::lost_update) store(arena_, cell_of(call), format, stored);

    slot.atomcheck_value = semantics_.returns == Returns::none ? 0 : old;
    if (flaw == Flaw::wrong_return) slot.atomcheck_value ^= Bits{1} << random_() % width_of(format);
    if (flaw == Flaw::stray_bits) slot.atomcheck_value |= ~mask_of(format);
    if (flaw != Flaw::unfinished) slot.atomcheck_state = atomcheck_done;
    // Calls of a round overlap, and rounds do not.
    constexpr unsigned overlap = 40;
    const std::uint32_t now = flaw == Flaw::out_of_time ? random_() % (2 * calls_.size()) : ++made_;
    slot.atomcheck_start = now + 2 * overlap * (call.round + 1) - random_() % overlap;
    slot.atomcheck_end = now + 2 * overlap * (call.round + 1) + random_() % overlap;
    if (flaw == Flaw::ends_before_it_starts) slot.atomcheck_end = slot.atomcheck_start - 1;
    launch::write_at(arena_, layout_.slot(call), slot);
  }

  const Semantics& semantics_;
  const Case& input_;
  const launch::Allocation& allocation_;
  launch::SlotLayout layout_;
  Arena arena_;
  std::mt19937_64 random_;
  std::vector<Call> calls_;
  std::uint32_t made_ = 0;
};

generate::Domain any_domain(std::mt19937_64& random) {
  while (true) {
    generate::Domain domain = generate::on_hardware({});
    Semantics& semantics = domain.semantics;
    semantics.format = every<Format>()[random() % every<Format>().size()];
    semantics.op = every<Op>()[random() % every<Op>().size()];
    semantics.returns = random() % 4 == 0 ? Returns::none : Returns::old_value;
    semantics.finite_values = random() % 4 == 0;
    domain.block_size = std::array{0, 1, 32, 48}[random() % 4];
    if (has_meaning(semantics.format, semantics.op) && generate::has_implicit_cases(domain))
      return domain;
  }
}

void expect_the_hosts_slots(const Semantics& semantics, const Case& whole, const Arena& written,
                            std::uint32_t first_slot) {
  validate(whole, semantics);
  const std::array batch{&whole};
  const launch::Image packed = launch::pack(batch, semantics, launch::Clock::tickets);
  const launch::Allocation& allocation = packed.allocations.front();
  EXPECT_TRUE(std::equal(written.begin() + first_slot, written.end(),
                         packed.arena.begin() + allocation.slots,
                         packed.arena.begin() + allocation.window));
}

struct Counts {
  unsigned tried = 0;
  unsigned cleared = 0;
  unsigned refuted = 0;  // by the host
};

void compare(const RunKernel& run, std::uint32_t calls, std::uint64_t seed,
             std::map<Flaw, Counts>& counts) {
  std::mt19937_64 random(seed);
  const generate::Domain domain = any_domain(random);
  const Semantics& semantics = domain.semantics;
  const ImplicitCase input = generate::draw_implicit(domain, calls + random() % 200, seed);
  const std::optional<PlanFinals> finals = judge::finals_of(input, semantics);
  if (!finals) return;
  SCOPED_TRACE(testing::Message() << name_of(semantics.op) << " on " << name_of(semantics.format)
                                  << ", seed " << seed);
  const launch::Image image = launch::pack(input, semantics, *finals);
  const Case whole = expand(input);
  const Arena written = run(gpu::write_calls_entry, implicit_kernel_image(image, image.arena));
  expect_the_hosts_slots(semantics, whole, written, image.allocations.front().slots);

  for (unsigned number = 0; number < flaws; ++number) {
    const auto flaw = static_cast<Flaw>(number);
    const Arena arena = SerialRun(semantics, whole, image, written, random()).with(flaw);
    const Clearance clearance = pipeline::clearance_in(
        run(gpu::check_history_entry, implicit_kernel_image(image, arena)), image);
    const History history = launch::unpack(std::array{&whole}, image, {.arena = arena}).front();
    const judge::Judgement judgement = judge::judge(semantics, {}, whole, history);
    ++counts[flaw].tried;
    counts[flaw].refuted += judgement.violations.empty() ? 0 : 1;
    if (clearance == Clearance::unknown) continue;
    ++counts[flaw].cleared;
    EXPECT_TRUE(judgement.violations.empty() && !judgement.undecided) << "flaw " << number;
    EXPECT_TRUE(judgement.sensitive || clearance == Clearance::legal) << "flaw " << number;
  }
}

void expect_agreement(const RunKernel& run, std::uint32_t calls, unsigned cases) {
  std::map<Flaw, Counts> counts;
  for (unsigned seed = 0; seed < cases; ++seed) compare(run, calls, seed, counts);
  for (const auto& [flaw, count] : counts) {
    const auto number = static_cast<unsigned>(flaw);
    std::cout << "flaw " << number << ": of " << count.tried << ", the host refutes "
              << count.refuted << " and the kernel clears " << count.cleared << "\n";
    EXPECT_EQ(count.refuted == 0, flaw == Flaw::none) << number;
  }
  EXPECT_GE(10 * counts[Flaw::none].cleared, 8 * counts[Flaw::none].tried);
}

TEST(ImplicitCases, AFinalValueWithAToleranceIsLeftToTheHost) {
  generate::Domain domain = generate::on_hardware({{Format::e4m3, Op::add, Returns::none}});
  const ImplicitCase input = generate::draw_implicit(domain, 300, 1);
  EXPECT_TRUE(judge::finals_of(input, domain.semantics).value().are_sensitive);
  domain.semantics.ulp = 2;
  EXPECT_FALSE(judge::finals_of(input, domain.semantics));
}

TEST(ImplicitCases, TheFewestCallsMakeValidCasesOfBothKinds) {
  const generate::Domain domain = generate::on_hardware({});
  for (std::uint32_t calls = 1; calls <= 16; ++calls) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      EXPECT_NO_THROW(validate(generate::draw_large(domain, calls, seed), domain.semantics));
      EXPECT_NO_THROW(
          validate(expand(generate::draw_implicit(domain, calls, seed)), domain.semantics));
    }
  }
}

TEST(ImplicitCases, TheKernelsAgreeWithTheHostOnTheSimulator) {
  expect_agreement(pipeline::simulate_implicit_kernel, 300, 60);
}

class StressImplicitCasesOnGpu : public OnGpu {};

TEST_F(StressImplicitCasesOnGpu, TheKernelsAgreeWithTheHost) {
  const std::unique_ptr<gpu::Device> device = gpu::open_device(0);
  const std::string ptx = gpu::implicit_kernels_ptx();
  const RunKernel run = [&](const char* entry, const launch::Image& image) {
    return device->run({entry, ptx}, image, {}).outcome.arena;
  };
  expect_agreement(run, 300, 500);
  expect_agreement(run, 8'000, 100);
}

}  // namespace
}  // namespace atomcheck::properties
