#include "gpu/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace atomcheck::gpu {
namespace {

std::size_t progress_of(ssize_t transferred) {
  if (transferred > 0) return static_cast<std::size_t>(transferred);
  throw ChannelError(transferred < 0 && errno == EAGAIN);
}

}  // namespace

void Channel::set_timeout(Duration timeout) const {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const timeval limit{microseconds / 1'000'000, microseconds % 1'000'000};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

void Channel::send_bytes(const void* bytes, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const char* const rest = static_cast<const char*>(bytes) + done;
    done += progress_of(TEMP_FAILURE_RETRY(::send(socket_, rest, size - done, MSG_NOSIGNAL)));
  }
}

void Channel::receive_bytes(void* bytes, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    char* const rest = static_cast<char*>(bytes) + done;
    done += progress_of(TEMP_FAILURE_RETRY(recv(socket_, rest, size - done, 0)));
  }
}

}  // namespace atomcheck::gpu
