#include "gpu/device.h"

#include <gmock/gmock.h>

#include <cstdlib>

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

TEST_F(Worker, LowersTheVersionForAnOldDriver) {
  EXPECT_EQ(run("works", {}, "8.8").outcome.ending, Ending::completed);
}

}  // namespace
}  // namespace atomcheck::gpu
