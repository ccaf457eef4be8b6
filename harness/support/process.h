// Child processes, started from an argument list with no shell in between.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace atomcheck {

// A running program. It is killed, with all that it started, when a stop is requested or when it
// outlives this object.
class Child {
 public:
  // The descriptors become the child's standard streams; -1 leaves a stream as ours.
  struct Streams {
    int input = -1;
    int output = -1;
    int error = -1;
  };

  // With a `scratch` folder, that is the child's TMPDIR.
  Child(const std::vector<std::string>& command, Streams streams,
        const std::filesystem::path& scratch = {});
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }

  // The exit code, or 128 plus the number of the signal that ended it.
  int wait();

 private:
  pid_t pid_ = -1;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

struct Finished {
  int exit_code = 0;
  std::string output;  // standard output and standard error, interleaved
};

// Leaves none of the program's temporary files behind. Throws Stopped if it was killed for a stop.
Finished run_process(const std::vector<std::string>& command);

}  // namespace atomcheck
