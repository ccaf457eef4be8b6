// Child processes, started from an argument list with no shell in between.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace atomcheck {

// A running program, killed if it outlives this object.
class Child {
 public:
  // The descriptors become the child's standard streams; -1 leaves a stream as ours.
  struct Streams {
    int input = -1;
    int output = -1;
    int error = -1;
  };

  Child(const std::vector<std::string>& command, Streams streams);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }

  // The exit code, or 128 plus the number of the signal that ended it.
  int wait();

 private:
  pid_t pid_ = -1;
};

struct Finished {
  int exit_code = 0;
  std::string output;  // standard output and standard error, interleaved
};

Finished run_process(const std::vector<std::string>& command);

}  // namespace atomcheck
