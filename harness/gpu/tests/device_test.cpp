#include "gpu/device.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "launch/arena.h"
#include "launch/implicit_abi.h"
#include "support/error.h"

namespace atomcheck::gpu {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Worker : public testing::Test {
 protected:
  Worker() { setenv("LD_LIBRARY_PATH", FAKE_DRIVER_DIR, 1); }

  Launch run(const std::string& entry, Limits limits = {}, const std::string& version = "7.0") {
    if (!device) device = open_device(0);
    const Kernel kernel{entry, ".version " + version + "\n.target sm_61\n.address_size 64\n"};
    return device->run(kernel, {.blocks = 3, .threads_per_block = 1, .arena = {4, 9}}, limits);
  }

  void expect_to_go_on() { EXPECT_THAT(run("works").outcome.arena, ElementsAre(5, 9)); }

  std::unique_ptr<Device> device;
};

TEST_F(Worker, DescribesTheDeviceAndReturnsTheArena) {
  expect_to_go_on();
  EXPECT_EQ(device->info().name, "Fake GPU");
  EXPECT_EQ(device->info().capability, 61);
  EXPECT_EQ(device->info().visible_devices, 2);
  EXPECT_TRUE(device->info().is_exclusive);
  EXPECT_FALSE(device->info().is_under_mps);
}

TEST_F(Worker, NamesADeviceThatIsNotThere) {
  EXPECT_THAT([] { open_device(4); }, testing::ThrowsMessage<UserError>(HasSubstr("no GPU 4")));
}

TEST_F(Worker, GoesOnAfterAMisalignedAddress) {
  const Launch launch = run("misaligns");
  EXPECT_EQ(launch.outcome.ending, Ending::misaligned);
  EXPECT_THAT(launch.outcome.detail, HasSubstr("error 716 from cuLaunchKernel"));
  expect_to_go_on();
}

TEST_F(Worker, ItsDeathIsAnOutcome) {
  const Launch launch = run("crashes");
  EXPECT_EQ(launch.outcome.ending, Ending::inconclusive);
  EXPECT_THAT(launch.outcome.detail, HasSubstr("died"));
  EXPECT_TRUE(launch.worker_died);
  expect_to_go_on();
}

TEST_F(Worker, IsKilledAtTheTimeout) {
  const Launch launch = run("dawdles", {.timeout = 200ms});
  EXPECT_EQ(launch.outcome.ending, Ending::inconclusive);
  EXPECT_THAT(launch.outcome.detail, HasSubstr("did not answer in time"));
  EXPECT_FALSE(launch.worker_died);
  expect_to_go_on();
}

TEST_F(Worker, ReportsExpiredLoopsAndThenStartsAfresh) {
  const Launch launch = run("spins", {.deadline = 7ns});
  ASSERT_FALSE(launch.expired.empty());
  EXPECT_EQ(launch.expired[2], 7);
  EXPECT_TRUE(run("works", {.deadline = 7ns}).expired.empty());
}

// Each of the three kernels adds 1 to the first byte.
TEST_F(Worker, ReturnsAnImplicitCaseUnlessEveryBlockHasClearedIt) {
  const auto run_with = [&](std::uint32_t cleared_blocks) {
    launch::Image image{.blocks = 1, .threads_per_block = 1, .implicit = {3, 64}};
    image.arena.resize(16 + sizeof(launch::ImplicitHeader));
    launch::write_at(image.arena, 16, launch::ImplicitHeader{.cleared_blocks = cleared_blocks});
    return open_device(0)->run({"works", ".version 7.0\n"}, image, {});
  };
  const Launch cleared = run_with(3);
  EXPECT_EQ(cleared.clearance, Clearance::legal_and_sensitive);
  EXPECT_TRUE(cleared.outcome.arena.empty());
  const Launch doubted = run_with(2);
  EXPECT_EQ(doubted.clearance, Clearance::unknown);
  ASSERT_EQ(doubted.outcome.arena.size(), 16 + sizeof(launch::ImplicitHeader) + 64);
  EXPECT_EQ(doubted.outcome.arena[0], 3);
}

TEST_F(Worker, LowersTheVersionForAnOldDriver) {
  EXPECT_EQ(run("works", {}, "8.8").outcome.ending, Ending::completed);
}

}  // namespace
}  // namespace atomcheck::gpu
