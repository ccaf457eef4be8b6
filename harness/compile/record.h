// The binary form of cache entries and prebuilt probes: numbers and strings, then a checksum.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace atomcheck::compile {

class DamagedRecord : public std::runtime_error {
 public:
  DamagedRecord() : std::runtime_error("a record is damaged") {}
};

class RecordWriter {
 public:
  void number(std::uint64_t value);
  void text(std::string_view value);
  void texts(const std::vector<std::string>& values);

  std::string sealed() const;

 private:
  std::string bytes_;
};

// Throws DamagedRecord. The bytes must outlive it.
class RecordReader {
 public:
  explicit RecordReader(std::string_view sealed);

  std::uint64_t number();
  std::string text();
  std::vector<std::string> texts();

 private:
  std::string_view rest_;
};

}  // namespace atomcheck::compile
