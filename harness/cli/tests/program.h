// Runs the program as users do.
#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "support/descriptor.h"
#include "support/files.h"
#include "support/process.h"

namespace atomcheck::cli {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

inline constexpr std::string_view racy_add =
    "__device__ int add(int* cell, int value) { int old = *cell; *cell = old + value; return old; "
    "}\n";
inline constexpr std::string_view right_add =
    "__device__ int add(int* cell, int value) { return atomicAdd(cell, value); }\n";

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Program : public testing::Test {
 protected:
  // Runs in a folder with an awkward name, where no GPU is visible.
  Words command_for(const Words& arguments) const {
    fs::create_directories(folder);
    return Words{"env", "-C", folder, "CUDA_VISIBLE_DEVICES="} + prefix + Words{ATOMCHECK_PROGRAM} +
           arguments;
  }

  Finished run(const Words& arguments) const { return run_process(command_for(arguments)); }

  Finished check(std::string_view header, const Words& more = {}) const {
    write_file(folder / "add.cuh", header);
    Words arguments{"check",  "add.cuh", "--function", "add",    "--type",  "int", "--op",   "add",
                    "--arch", "sm_86",   "--space",    "global", "--cases", "200", "--seed", "5"};
    return run(arguments + more);
  }

  std::unique_ptr<Child> start(const Words& arguments) const {
    return std::make_unique<Child>(command_for(arguments),
                                   Child::Streams{-1, nowhere.get(), nowhere.get()});
  }

  static bool comes_true(const std::function<bool()>& condition) {
    for (int attempt = 0; attempt < 12'000 && !condition(); ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
  }

  nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(read_file(folder / name));
  }

  Words prefix;  // settings for env, or a program to run under
  Descriptor nowhere{open("/dev/null", O_WRONLY | O_CLOEXEC)};
  TemporaryDirectory temporary;
  fs::path folder = temporary.path() / "caf\xc3\xa9 $HOME's";
};

MATCHER_P2(Ends, code, text, "") {
  *result_listener << "exit code " << arg.exit_code << " and output\n" << arg.output;
  return arg.exit_code == code && arg.output.find(text) != std::string::npos;
}

}  // namespace atomcheck::cli
