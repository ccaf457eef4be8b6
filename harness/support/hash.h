// Hashes that stay the same across releases and machines, for keys, file names and seeds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace atomcheck {

// 64-bit FNV-1a.
constexpr std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

// hash_bytes as 16 hex digits.
std::string hash_text(std::string_view bytes);

// A value that depends on every bit of both arguments (the SplitMix64 finaliser).
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t salt) {
  std::uint64_t value = seed + (salt + 1) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace atomcheck
