// The kernels of implicit/kernels.cu, which the build compiles.
#pragma once

#include <string>
#include <string_view>

namespace atomcheck::gpu {

inline constexpr const char* write_calls_entry = "atomcheck_write_calls";
inline constexpr const char* check_history_entry = "atomcheck_check_history";

extern const std::string_view implicit_kernels_text;

// For every card and driver that can run a probe.
inline std::string implicit_kernels_ptx() {
  return ".version 6.0\n.target sm_50\n.address_size 64\n" + std::string(implicit_kernels_text);
}

}  // namespace atomcheck::gpu
