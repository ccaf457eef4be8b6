#include "cli/doctor.h"

#include <fmt/format.h>

#include "check/check.h"
#include "compile/installation.h"
#include "engine/target.h"
#include "manifest/subject_spec.h"
#include "pipeline/targets.h"
#include "scan/libclang.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::cli {
namespace {

std::string describe_gpu(const pipeline::Options& options) {
  try {
    const gpu::DeviceInfo info = options.open_device(*options.device)->info();
    return fmt::format("GPU {}: {}, sm_{}, a driver for CUDA {}.{}{}", *options.device, info.name,
                       info.capability, info.driver_version / 1000, info.driver_version % 1000 / 10,
                       info.has_watchdog ? ", with a display watchdog" : "");
  } catch (const UserError&) {
    return "GPU: none; the simulator needs none";
  }
}

std::string describe_libclang() {
  try {
    scan::clang::require_library();
    return "libclang: found, so scan can run";
  } catch (const UserError& error) {
    return error.what();
  }
}

}  // namespace

Report doctor(pipeline::Options options) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "doctor.cuh",
             "__device__ inline int native_add(int* cell, int value) { return atomicAdd(cell, "
             "value); }\n");
  const std::vector<Subject> subjects = manifest::resolve(
      {.header = "doctor.cuh", .function = "native_add", .types = {"int"}, .ops = {"add"}},
      folder.path());
  options.cases = 200;
  options.save_directory.clear();

  std::vector<std::string> notes{describe_gpu(options)};
  notes.push_back("library headers: " + compile::library_headers().string());
  notes.push_back(describe_libclang());
  notes.emplace_back("PTX and Numba subjects need no compiler");
  Report report;
  try {
    notes.push_back("compiler: " + pipeline::make_compiler(options).describe());
    report = check::check(subjects, options);
  } catch (const UserError& error) {
    report.errors.emplace_back(error.what());
  }
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
  for (Result& result : report.results) result.coverage = {};
  return report;
}

}  // namespace atomcheck::cli
