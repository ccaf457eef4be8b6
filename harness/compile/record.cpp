#include "compile/record.h"

#include "support/hash.h"

namespace atomcheck::compile {
namespace {

// A number takes seven bits a byte, lowest first; this bit says that more follow.
constexpr unsigned more_follows = 0x80;
constexpr std::size_t checksum_size = 16;

}  // namespace

void RecordWriter::number(std::uint64_t value) {
  for (; value >= more_follows; value >>= 7) bytes_ += static_cast<char>(value | more_follows);
  bytes_ += static_cast<char>(value);
}

void RecordWriter::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
}

void RecordWriter::texts(const std::vector<std::string>& values) {
  number(values.size());
  for (const std::string& value : values) text(value);
}

std::string RecordWriter::sealed() const {
  return bytes_ + hash_text(bytes_);
}

RecordReader::RecordReader(std::string_view sealed) {
  if (sealed.size() < checksum_size) throw DamagedRecord();
  rest_ = sealed.substr(0, sealed.size() - checksum_size);
  if (!sealed.ends_with(hash_text(rest_))) throw DamagedRecord();
}

std::uint64_t RecordReader::number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::uint64_t{byte & ~more_follows} << shift;
    if (byte < more_follows) return value;
  }
  throw DamagedRecord();
}

std::string RecordReader::text() {
  const std::uint64_t size = number();
  if (size > rest_.size()) throw DamagedRecord();
  std::string value(rest_.substr(0, size));
  rest_.remove_prefix(size);
  return value;
}

std::vector<std::string> RecordReader::texts() {
  std::vector<std::string> values;
  for (std::uint64_t left = number(); left > 0; --left) values.push_back(text());
  return values;
}

}  // namespace atomcheck::compile
