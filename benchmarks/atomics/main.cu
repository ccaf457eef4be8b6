// Measures every contender on cells of the type CELL, and prints a CSV row for each measurement.
// Usage: PROGRAM LOCK_FILE [SHAPE OP]. Programs that name one lock file take turns on the GPU.
#include <sys/file.h>

#include <cstdio>
#include <string_view>

#include "contenders.cuh"
#include "trial.cuh"

namespace {

constexpr const char* op_names[] = {"add", "mul", "min", "max"};

struct Setting {
  const char* card;
  const char* format;
  const Shape& shape;
  const std::vector<int>& targets;
  const char* lock_file;
  std::string_view only_op;  // empty for all
};

// Holds the GPU. Drawing a workload takes longer than timing it, and goes on in parallel.
class GpuLock {
 public:
  explicit GpuLock(const char* path) : file_(std::fopen(path, "a"), std::fclose) {
    if (!file_ || flock(fileno(file_.get()), LOCK_EX) != 0)
      throw std::runtime_error(std::string("cannot lock ") + path);
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

template <template <Op, class> class Atomic, Op op, class T>
void measure(const Setting& setting, Trial<op, T>& trial) {
  using Contender = Atomic<op, T>;
  if constexpr (Contender::applies) {
    bool correct = trial.template reaches_exact_result<Contender>();
    const float milliseconds = trial.template median_milliseconds<Contender>();
    if (returns_old<Contender, T> && setting.shape.mode == Mode::returning)
      correct = correct && trial.last_timed_run_balances();
    std::printf("%s,%s,%s,%s,%s,%d,%d,%.5f\n", setting.card, setting.format,
                op_names[static_cast<int>(op)], setting.shape.name, Contender::name,
                Contender::exact, correct, milliseconds);
  }
}

template <Op op, class T>
void measure_all(const Setting& setting, std::mt19937& random) {
  if (!setting.only_op.empty() && setting.only_op != op_names[static_cast<int>(op)]) return;
  const Workload<op, T> workload(setting.shape, setting.targets, random);
  const GpuLock lock(setting.lock_file);
  Trial<op, T> trial(workload);
  measure<Vendor>(setting, trial);
  measure<ThreadLevel>(setting, trial);
  measure<WarpLevel>(setting, trial);
  measure<WithCaveat>(setting, trial);
  measure<Textbook>(setting, trial);
  if (setting.shape.mode != Mode::returning) {
    measure<WarpReduce>(setting, trial);
    measure<CooperativeGroups>(setting, trial);
    return;
  }
  if (setting.shape.cells == 1) {
    measure<BlockFetch>(setting, trial);
    measure<BlockReduce>(setting, trial);
  }
  measure<PropagatingNan>(setting, trial);
  measure<ExchangeWithZero>(setting, trial);
  measure<AtomicRef>(setting, trial);
#ifdef HAVE_PYTORCH
  measure<PyTorch>(setting, trial);
  measure<PyTorchFast>(setting, trial);
#endif
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 4) throw std::runtime_error("usage: PROGRAM LOCK_FILE [SHAPE OP]");
  const bool runs_all = argc == 2;
  cudaDeviceProp device{};
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  CUDA_CHECK(cudaSetDevice(0));
  std::mt19937 random(std::random_device{}());
  for (const Shape& shape : shapes) {
    if (!runs_all && std::string_view(argv[2]) != shape.name) continue;
    const std::vector<int> targets = draw_targets(shape, random);
    const Setting setting{device.name, FORMAT, shape, targets, argv[1], runs_all ? "" : argv[3]};
    measure_all<Op::add, CELL>(setting, random);
    measure_all<Op::mul, CELL>(setting, random);
    measure_all<Op::min, CELL>(setting, random);
    measure_all<Op::max, CELL>(setting, random);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
