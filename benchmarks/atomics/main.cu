// Measures every contender on cells of the type CELL, and prints a CSV row for each measurement.
#include <cstdio>

#include "contenders.cuh"
#include "trial.cuh"

namespace {

constexpr const char* op_names[] = {"add", "mul", "min", "max"};

struct Setting {
  const char* card;
  const char* format;
  const Shape& shape;
  const std::vector<int>& targets;
};

template <template <Op, class> class Atomic, Op op, class T>
void measure(const Setting& setting, Trial<op, T>& trial) {
  using Contender = Atomic<op, T>;
  if constexpr (Contender::applies) {
    bool correct = trial.template reaches_exact_result<Contender>();
    const float milliseconds = trial.template median_milliseconds<Contender>();
    if (returns_old<Contender, T>) correct = correct && trial.last_timed_run_balances();
    std::printf("%s,%s,%s,%s,%s,%d,%d,%.5f\n", setting.card, setting.format,
                op_names[static_cast<int>(op)], setting.shape.name, Contender::name,
                Contender::exact, correct, milliseconds);
  }
}

template <Op op, class T>
void measure_all(const Setting& setting, std::mt19937& random) {
  Trial<op, T> trial(setting.shape, setting.targets, draw_operands<op, T>(setting.shape, random));
  measure<Vendor>(setting, trial);
  if constexpr (!std::is_same_v<T, int>) {  // int is here only for its native add, the limit
    measure<ThreadLevel>(setting, trial);
    measure<WarpLevel>(setting, trial);
    if (setting.shape.cells == 1) measure<BlockLevel>(setting, trial);
    measure<PropagatingNan>(setting, trial);
    measure<WithCaveat>(setting, trial);
    measure<Textbook>(setting, trial);
    measure<ExchangeWithZero>(setting, trial);
    measure<AtomicRef>(setting, trial);
#ifdef HAVE_PYTORCH
    measure<PyTorch>(setting, trial);
    measure<PyTorchFast>(setting, trial);
#endif
  }
}

}  // namespace

int main() try {
  cudaDeviceProp device{};
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  std::mt19937 random(std::random_device{}());
  for (const Shape& shape : shapes) {
    const std::vector<int> targets = draw_targets(shape, random);
    const Setting setting{device.name, FORMAT, shape, targets};
    measure_all<Op::add, CELL>(setting, random);
    measure_all<Op::mul, CELL>(setting, random);
    measure_all<Op::min, CELL>(setting, random);
    measure_all<Op::max, CELL>(setting, random);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
