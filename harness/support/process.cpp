#include "support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stop.h"

namespace atomcheck {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::filesystem::path& scratch) {
  constexpr std::string_view key = "TMPDIR=";
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (scratch.empty() || !std::string_view(*setting).starts_with(key)) {
      settings.emplace_back(*setting);
    }
  }
  if (!scratch.empty()) settings.push_back(std::string(key) + scratch.string());
  return settings;
}

}  // namespace

Child::Child(const std::vector<std::string>& command, Streams streams,
             const std::filesystem::path& scratch) {
  throw_if_stopped();
  // The child's own children come to us when it is killed, so that we can wait for them too.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::vector<std::string> environment = environment_with(scratch);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.input >= 0) posix_spawn_file_actions_adddup2(&actions, streams.input, 0);
  if (streams.output >= 0) posix_spawn_file_actions_adddup2(&actions, streams.output, 1);
  if (streams.error >= 0) posix_spawn_file_actions_adddup2(&actions, streams.error, 2);
  // A process group of its own, and none of the signals that we block.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&pid_, command[0].c_str(), &actions, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw UserError(fmt::format("cannot run {}: {}", command[0], std::strerror(failure)));
  }
  on_stop_.emplace(stop_token(), [group = pid_] { killpg(group, SIGKILL); });
}

Child::~Child() {
  if (pid_ < 0) return;
  killpg(pid_, SIGKILL);
  wait();
}

int Child::wait() {
  // Until the child is reaped, nothing else can get its group's number.
  siginfo_t ending{};
  TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &ending, WEXITED | WNOWAIT));
  on_stop_.reset();
  killpg(pid_, SIGKILL);
  while (TEMP_FAILURE_RETRY(waitpid(-pid_, nullptr, 0)) > 0) {
  }
  pid_ = -1;
  return ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
}

Finished run_process(const std::vector<std::string>& command) {
  const TemporaryDirectory scratch;
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  auto [ours, theirs] = Descriptor::pipe();
  Child child(command, {.input = nothing.get(), .output = theirs.get(), .error = theirs.get()},
              scratch.path());
  theirs.close();

  Finished finished;
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(ours.get(), buffer.data(), buffer.size()));
    if (count <= 0) break;
    finished.output.append(buffer.data(), static_cast<std::size_t>(count));
  }
  finished.exit_code = child.wait();
  throw_if_stopped();
  return finished;
}

}  // namespace atomcheck
