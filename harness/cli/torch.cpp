#include "cli/torch.h"

#include <fmt/format.h>

#include <filesystem>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace atomcheck::cli {
namespace {

// Importing torch takes seconds, and a CUDA build's libraries.
constexpr std::string_view find_torch = R"python(
import importlib.util, pathlib, re, sys, sysconfig
sys.path = [folder for folder in sys.path if folder]
spec = importlib.util.find_spec("torch")
if spec is None or not spec.submodule_search_locations:
    sys.exit(f"{sys.executable} has none")
torch = pathlib.Path(spec.submodule_search_locations[0])
builder = b"".join(file.read_bytes() for file in torch.glob("utils/cpp_extension.py"))
standard = max(map(int, re.findall(rb"-std=c\+\+(\d\d)", builder)), default=17)
include = torch / "include"
if not (include / "ATen").is_dir() and pathlib.Path(sys.prefix, "include/ATen").is_dir():
    include = pathlib.Path(sys.prefix, "include")  # as conda-forge lays it out
print(f"-std=c++{standard}", include, sysconfig.get_path("include"), sep="\n")
)python";

[[noreturn]] void fail_without_torch(std::string_view why) {
  throw UserError(
      fmt::format("--torch needs PyTorch, but {}; activate its environment, or give its folder "
                  "after -- with -I",
                  why));
}

}  // namespace

std::vector<std::string> torch_flags() {
  Finished python;
  try {
    python = run_process({"python3", "-c", std::string(find_torch)});
  } catch (const UserError& error) {
    fail_without_torch(fmt::format("atomcheck {}", error.what()));
  }
  const std::vector<std::string_view> lines = lines_of(trim(python.output));
  if (python.exit_code != 0 || lines.size() < 3) fail_without_torch(trim(python.output));
  const std::filesystem::path include = std::filesystem::absolute(lines.end()[-2]);
  if (!std::filesystem::is_directory(include))
    fail_without_torch("there is no " + include.string());

  std::vector<std::string> flags{std::string(lines.end()[-3]), "--expt-relaxed-constexpr"};
  for (const std::filesystem::path& folder :
       {include, include / "torch/csrc/api/include", std::filesystem::path(lines.back())}) {
    flags.insert(flags.end(), {"-I", folder});
  }
  for (const char* name : {"__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
                           "__CUDA_NO_HALF2_OPERATORS__", "__CUDA_NO_BFLOAT16_CONVERSIONS__",
                           "TORCH_API_INCLUDE_EXTENSION_H", "TORCH_EXTENSION_NAME=extension"}) {
    flags.insert(flags.end(), {"-D", name});
  }
  // A CPU build has the CUDA headers, but for this generated one.
  if (!std::filesystem::exists(include / "c10/cuda/impl/cuda_cmake_macros.h")) {
    flags.insert(flags.end(), {"-D", "C10_CUDA_NO_CMAKE_CONFIGURE_FILE"});
  }
  return flags;
}

}  // namespace atomcheck::cli
