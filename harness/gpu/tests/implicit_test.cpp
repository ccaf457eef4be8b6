#include <gtest/gtest.h>

#include <random>

#include "gpu/implicit/plain_math.h"
#include "gpu/implicit_kernels.h"
#include "model/names.h"
#include "oracle/oracle.h"
#include "support/files.h"
#include "support/process.h"

namespace atomcheck::gpu {
namespace {

// Random bits with long stretches of ones and zeros, which reach ties and the ends of each range.
Bits any_value(std::mt19937_64& random, Format format) {
  Bits value = random() % 2 == 0 ? 0 : random();
  for (unsigned flips = random() % 5; flips > 0; --flips)
    value ^= ~Bits{0} << random() % width_of(format);
  return value & mask_of(format);
}

TEST(PlainMath, GivesTheOraclesResultOrDoubts) {
  constexpr unsigned samples = 10'000;
  std::mt19937_64 random(1);
  for (const Format format : every<Format>()) {
    for (const Op op : every<Op>()) {
      const Semantics semantics{.format = format, .op = op};
      if (!has_meaning(format, op) || !has_scalar_arithmetic(semantics) ||
          format == Format::boolean)
        continue;
      unsigned doubts = 0;
      for (unsigned sample = 0; sample < samples; ++sample) {
        const Bits old = any_value(random, format);
        const Bits operand = any_value(random, format);
        const Bits expected = sample % 2 == 0 ? old : operand;
        bool doubt = false;
        const Bits result =
            PlainMath(launch::NumberFormat::of(format), doubt).apply(op, old, operand, expected);
        doubts += doubt ? 1 : 0;
        if (doubt) continue;
        ASSERT_TRUE(oracle::is_defined(format, op, old, operand));
        ASSERT_EQ(result, oracle::apply(format, op, old, operand, expected))
            << describe(format, old) << " " << name_of(op) << " " << describe(format, operand);
      }
      EXPECT_LT(doubts, samples * 3 / 4) << name_of(op) << " on " << name_of(format);
    }
  }
}

// They are compiled for a newer target than the one that they then claim.
TEST(ImplicitKernels, AssembleUnderTheirOldVersionAndTarget) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "kernels.ptx", implicit_kernels_ptx());
  const Finished result =
      run_process({ATOMCHECK_NVCC, "-ccbin", ATOMCHECK_CCBIN, "-cubin", "-arch=sm_75", "-o",
                   folder.path() / "kernels.cubin", folder.path() / "kernels.ptx"});
  EXPECT_EQ(result.exit_code, 0) << result.output;
}

}  // namespace
}  // namespace atomcheck::gpu
