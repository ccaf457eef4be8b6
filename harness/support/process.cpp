#include "support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/descriptor.h"
#include "support/error.h"

namespace atomcheck {

Child::Child(const std::vector<std::string>& command, Streams streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.input >= 0) posix_spawn_file_actions_adddup2(&actions, streams.input, 0);
  if (streams.output >= 0) posix_spawn_file_actions_adddup2(&actions, streams.output, 1);
  if (streams.error >= 0) posix_spawn_file_actions_adddup2(&actions, streams.error, 2);
  const int failure =
      posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw UserError(fmt::format("cannot run {}: {}", command[0], std::strerror(failure)));
  }
}

Child::~Child() {
  if (pid_ < 0) return;
  kill(pid_, SIGKILL);
  wait();
}

int Child::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Finished run_process(const std::vector<std::string>& command) {
  auto [ours, theirs] = Descriptor::pipe();
  Child child(command, {.output = theirs.get(), .error = theirs.get()});
  theirs.close();

  Finished finished;
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(ours.get(), buffer.data(), buffer.size()));
    if (count <= 0) break;
    finished.output.append(buffer.data(), static_cast<std::size_t>(count));
  }
  finished.exit_code = child.wait();
  return finished;
}

}  // namespace atomcheck
