// The parent's timeout, against a real kernel that ends by itself a little later.

#include <gmock/gmock.h>

#include "gpu/device.h"
#include "inputs.h"

namespace atomcheck::properties {
namespace {

// Waits for as many seconds as the arena's first byte says.
constexpr const char* waiting_kernel = R"(
.version 6.4
.target sm_61
.address_size 64
.visible .entry wait(.param .u64 arena) {
  .reg .u64 %address, %end, %now;
  .reg .pred %early;
  ld.param.u64 %address, [arena];
  ld.u8 %end, [%address];
  mov.u64 %now, %globaltimer;
  mad.lo.u64 %end, %end, 1000000000, %now;
again:
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %end;
  @%early bra again;
  ret;
})";

class StressWorkerOnGpu : public OnGpu {};

TEST_F(StressWorkerOnGpu, IsKilledAtTheTimeoutAndTheNextOneWorks) {
  const auto device = gpu::open_device(0);
  const auto wait = [&](std::uint8_t seconds, const gpu::Limits& limits) {
    const launch::Image image{.blocks = 1, .threads_per_block = 1, .arena = {seconds}};
    return device->run({"wait", waiting_kernel}, image, limits).outcome;
  };
  ASSERT_EQ(wait(0, {}).detail, "");
  const launch::Outcome late = wait(3, {.timeout = std::chrono::milliseconds(500)});
  EXPECT_EQ(late.ending, Ending::inconclusive);
  EXPECT_THAT(late.detail, testing::HasSubstr("did not answer in time"));
  EXPECT_EQ(wait(0, {}).ending, Ending::completed);
}

}  // namespace
}  // namespace atomcheck::properties
